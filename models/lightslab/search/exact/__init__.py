"""Methods that always finish a proof."""
