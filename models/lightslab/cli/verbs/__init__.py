"""One file for each verb of `lights`."""
