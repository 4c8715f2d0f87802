"""Better answers and bounds, which make a proof only where the two happen to meet."""
