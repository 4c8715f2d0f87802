"""The trellis: proofs for narrow boards, whatever their nullity."""
