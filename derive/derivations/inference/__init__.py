"""What follows from a stated law alone: estimates, Fisher information, posteriors and the delta method."""
