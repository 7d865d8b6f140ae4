"""The parts from which `Guard` and `Session` are put together. Each joins several packages for one job."""
