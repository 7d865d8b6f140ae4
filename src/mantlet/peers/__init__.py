"""The formats of Rehydra, CloakPipe, AGT and Sage, translated into ours. No other package knows them."""
