"""The OpenCode adapter: the plugin file, the engine that it starts, installing it and proving that it works."""
