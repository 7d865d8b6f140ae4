"""`mantlet serve`: the HTTP API and the LLM gateway."""
