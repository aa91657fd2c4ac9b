"""Short documents about probability, each with one claim, for timing."""

FIVE_VARIABLES = r"$A \to B \to C \to D \to F$ is a Markov chain. Then $I(A;F) \le I(B;D)$."

CLAIMS = (
    r"$I(X;Y) = H(X) - H(X|Y)$",
    r"$I(X;Y,Z) = I(X;Z) + I(X;Y|Z)$",
    r"$H(X|Y,Z) \le H(X|Z)$",
    r"$P(A|B) = \frac{P(B|A) P(A)}{P(B)}$",
    r"$P(A \cup B) = P(A) + P(B) - P(A \cap B)$",
    r"$p(y|m) = \int p(y|\theta,m) p(\theta|m) d\theta$",
    r"$\mathrm{Var}(aX + b) = a^2 \mathrm{Var}(X)$",
    r"$\mathrm{Var}(Y) = E[\mathrm{Var}(Y|X)] + \mathrm{Var}(E[Y|X])$",
    r"$D_{KL}(p \| q) = H(p,q) - H(p)$",
    r"Let $N \sim \mathrm{Poisson}(\lambda)$. Then $E[N^2] = \lambda^2 + \lambda$.",
    FIVE_VARIABLES,
)
