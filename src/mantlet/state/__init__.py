"""What Mantlet stores: the key, and encrypted records that several processes share."""
