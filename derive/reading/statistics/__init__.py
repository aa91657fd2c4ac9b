"""What a statistics course means by `x̄`, `t_{0.025,9}`, `OR` or `I(θ)`, from the data and laws of a text."""
