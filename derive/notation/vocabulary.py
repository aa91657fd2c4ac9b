"""What each sign, command and word means. A new spelling is one more entry in a table here."""

from __future__ import annotations


def _spellings(table: dict[str, str]) -> dict[str, str]:
    """From each meaning and its spellings, parted by spaces, to each spelling and its meaning."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


GREEK = _spellings({
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε ϵ", "zeta": "ζ", "eta": "η",
    "theta": "θ ϑ", "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ µ", "nu": "ν", "xi": "ξ", "pi": "π",
    "rho": "ρ ϱ", "sigma": "σ ς", "tau": "τ", "upsilon": "υ", "phi": "φ ϕ", "chi": "χ", "psi": "ψ",
    "omega": "ω", "Gamma": "Γ", "Delta": "Δ ∆", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π",
    "Sigma": "Σ", "Upsilon": "Υ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω", "ell": "ℓ",
})  # fmt: skip
GREEK_NAMES = frozenset(GREEK.values())

TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "csch")
FUNCTIONS = _spellings({
    **{name: name for name in TRIGONOMETRIC},
    **{f"a{name}": f"a{name} arc{name} ar{name}" for name in TRIGONOMETRIC[:10]},
    "exp": "exp", "ln": "ln Ln", "log": "log Log", "lg": "lg", "sqrt": "sqrt Sqrt", "cbrt": "cbrt",
    "abs": "abs Abs fabs", "sign": "sign sgn", "floor": "floor", "ceil": "ceil ceiling",
    "sigmoid": "sigmoid Sigmoid sigm expit logistic", "logit": "logit Logit", "softplus": "softplus Softplus",
    "relu": "relu ReLU Relu RELU ReLu", "softmax": "softmax Softmax SoftMax",
    "lgamma": "lgamma gammaln loggamma", "digamma": "digamma", "erf": "erf", "erfc": "erfc",
    "factorial": "factorial", "binomial": "binomial binom comb nCr", "log1p": "log1p", "expm1": "expm1",
    "trace": "trace Trace tr Tr", "det": "det Det", "diag": "diag Diag", "rank": "rank", "norm": "norm",
    "inv": "inv", "transpose": "transpose", "dot": "dot matmul", "outer": "outer", "eye": "eye",
    "ones": "ones", "zeros": "zeros", "total": "total", "mean": "mean", "Var": "Var var", "Cov": "Cov cov",
    "Corr": "Corr corr",
}) | {"cosec": "csc"}  # fmt: skip
FUNCTION_NAMES = frozenset(FUNCTIONS.values()) | {"gammafn"}
OPERATOR_WORDS = _spellings({
    "sum": "sum Sum", "prod": "prod product", "int": "int integrate", "lim": "lim limit", "diff": "diff",
    "max": "max Max maximum", "min": "min Min minimum", "argmax": "argmax", "argmin": "argmin",
})  # fmt: skip
CALLABLE = FUNCTIONS | OPERATOR_WORDS
TAKES_SUBSCRIPT = _words("sum prod int lim max min argmax argmin log Var Cov")
# These are functions even with nothing after them. The others are then ordinary names.
ALWAYS_FUNCTIONS = (frozenset(TRIGONOMETRIC) - {"sec"}) | _words("exp ln log sqrt")
# These may do without brackets, as in `det A`.
BRACKETLESS = _words(
    "sec lg det tr Tr trace abs sgn max min argmax argmin lim erf logit sum arcsin arccos arctan"
)
# After `np.` and its kin.
LIBRARY_FUNCTIONS = CALLABLE | {"log": "ln", "sum": "total", "absolute": "abs", "gamma": "gammafn"}
# Letter runs that hold a function's name by accident.
NOT_CALLS = _words(
    "cost costs sine sing sink sins sint sind sino tank tang tans tant tane  tanz tand  logs logo logy expo "
    "expr exps blog clog flog slog analog cosa coso cose cosy stan kiln sinc cosec cost cots cote sinn"
)
TYPED_CONSTANTS = _spellings({"infinity": "oo inf Inf infty infinity Infinity", "nabla": "nabla"})

# Each sign or command, by the kind of token that it makes and its canonical text.
_SYMBOLS = {
    "relation": {
        "=": r"=", ":=": r":= ≔ ≜ ≡ ≝ \triangleq \equiv \coloneqq \coloneq \defeq \eqdef \doteq \deq "
        r"\Coloneqq \colonequals \circeq",
        "=:": r"=: ≕ \eqqcolon \eqcolon \equalscolon", "=?": r"≟ \questeq",
        "←": r"← <- \leftarrow \gets \longleftarrow",
        "≈": r"≈ ≃ ≅ ≒ ~= \approx \simeq \cong \approxeq \thickapprox", "≠": r"≠ != =/= \ne \neq",
        "<": r"< \lt", ">": r"> \gt", "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq",
        "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq", "∝": r"∝ \propto \varpropto", "∈": r"∈ ∊ \in \isin",
        "∉": r"∉ \notin", "∼": r"∼ ~ \sim \iid \thicksim \asymp \backsim",
        "→": r"→ ⟶ -> --> ↦ \to \rightarrow \longrightarrow \mapsto \longmapsto \downarrow "
        r"\uparrow \nearrow \searrow \rightharpoonup \rightsquigarrow \leadsto \hookrightarrow "
        r"\twoheadrightarrow \rightrightarrows \rarr",
        "other": r"\ni \nleq \ngeq \nless \ngtr \nsim \ncong \nmid \nsubseteq \nsupseteq "
        r"\supsetneq \sqsubset "
        r"\sqsubseteq \sqsupseteq \Subset \vdash \dashv \models \vDash \gtrless \lessgtr "
        r"\gtreqless \lesseqgtr "
        r"\lessapprox \gtrapprox \precsim \succsim \preccurlyeq \lll \ggg \lneq \gneq \nrightarrow "
        r"\nRightarrow "
        r"\nLeftrightarrow \longleftrightarrow \rightleftharpoons \nparallel \trianglelefteq",
        "⊥": r"⊥ ⫫ \perp \bot \indep \independent \Perp", "⊂": r"⊂ ⊆ \subset \subseteq \subsetneq",
        "≻": r"≻ \succ", "⪰": r"⪰ ≽ \succeq \succcurlyeq", "≪": r"≪ << \ll \lesssim",
        "≫": r"≫ >> \gg \gtrsim", "≺": r"≺ \prec", "⪯": r"⪯ \preceq", "⊃": r"⊃ ⊇ \supset \supseteq",
    },
    "arrow": {
        "⇒": r"⇒ ⟹ ∴ => ==> \Rightarrow \Longrightarrow \implies \therefore \rArr",
        "⇔": r"⇔ ⟺ ↔ <=> <==> <-> \Leftrightarrow \Longleftrightarrow \iff \leftrightarrow",
    },
    "plus": {"+": "+", "-": "-", "±": r"± +/- \pm \plusmn", "∓": r"∓ \mp"},
    "operator": {
        "·": r"· ⋅ ∙ • \cdot \cdotp \centerdot \bullet \sdot \vdot \dotproduct", "×": r"× ✕ \times",
        "*": r"* ∗ \* \ast \star", "/": r"/ ÷ ∕ ⁄ \div \slash", "@": "@", "⊙": r"⊙ .* \odot",
        "∘": r"∘ \circ", "⊗": r"⊗ \otimes", "⊘": r"⊘ \oslash", "∩": r"∩ \cap", "∪": r"∪ \cup",
        "∖": r"∖ \setminus \smallsetminus \backslash",
    },
    "open": {
        "(": r"( \lparen \lgroup", "[": r"[ \lbrack", "{": r"\{ \lbrace", "⟨": r"⟨ 〈 \langle \lang",
        "⌊": r"⌊ \lfloor", "⌈": r"⌈ \lceil", "|": r"\lvert", "‖": r"\lVert",
    },
    "close": {
        ")": r") \rparen \rgroup", "]": r"] \rbrack", "}": r"\} \rbrace", "⟩": r"⟩ 〉 \rangle \rang",
        "⌋": r"⌋ \rfloor", "⌉": r"⌉ \rceil", "|": r"\rvert", "‖": r"\rVert",
    },
    "bar": {"|": r"| ∣ \vert \mid \given", "‖": r"|| ‖ ∥ \| \Vert \parallel"},
    "separator": {",": r", 、 \qc \qcomma", ";": ";", ":": r": \colon \vcentcolon"},
    "postfix": {"!": "!", "!!": "!!", "%": r"% \%", "degrees": r"° \degree"},
    "prime": {"'": r"' ′ ’ ` ´ \prime \'", "''": "″", "'''": "‴"},
    "word": {
        "union": r"⋃ \bigcup", "intersection": r"⋂ \bigcap",
        "sum": r"∑ \sum", "prod": r"∏ \prod", "int": r"∫ \int \intop", "partial": r"∂ \partial \part",
        "nabla": r"∇ \nabla \triangledown \bigtriangledown \grad \gradient", "infinity": r"∞ \infty \infin",
        "sqrt": "√", "cbrt": "∛",
        "dots": r"… ⋯ ⋮ ⋱ \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotsi \dotso "
        r"\hdots \iddots",
        "top": r"⊤ \top \intercal \transpose \T", "dagger": r"† \dagger \dag", "not": r"¬ \neg \lnot",
        "empty": r"∅ \emptyset \varnothing \empty",
    },
    "accent": {
        "hat": r"\hat \widehat", "bar": r"\bar \overline \widebar", "tilde": r"\tilde \widetilde",
        "dot": r"\dot", "ddot": r"\ddot", "check": r"\check \widecheck",
    },
    "font": {
        "bold": r"\mathbf \boldsymbol \bm \vec \pmb \bold \mathbfit \overrightarrow \symbf \underline "
        r"\vb \va \vectorbold \symbfit \symbfup \mathbfup",
        "script": r"\mathcal \mathscr \mathfrak \mathpzc \EuScript \symcal \mathbfcal \frak",
        "blackboard": r"\mathbb \mathds \mathbbm \Bbb \mathbbold \symbb",
    },
    "command": {
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac", "binom": r"\binom \dbinom \tbinom",
        "sqrt": r"\sqrt", "dv": r"\dv \odv \derivative", "pdv": r"\pdv \partialderivative",
        "abs": r"\abs", "norm": r"\norm",
        "underset": r"\underset", "substack": r"\substack",
    },
    "infix": {"frac": r"\over", "binom": r"\choose", "stack": r"\atop"},
    "prose": {
        "for all": r"∀ \forall", "there exists": r"∃ \exists \nexists", "or": r"∨ \lor \vee",
        "and": r"∧ \land \wedge", "because": r"∵ \because ⇐ \Leftarrow \impliedby \Longleftarrow",
        "subject to": r"\st", "∎": r"\square \blacksquare \Box \qed \qedhere \checkmark \eqno",
    },
    "^": {"^": "^ **"}, "_": {"_": r"_ \_"}, "&": {"&": "&"}, "?": {"?": "?"}, "stop": {".": ". 。"},
    "row": {"row": r"\\ \cr \newline"}, "quad": {"quad": r"\quad \qquad \hfill"},
}  # fmt: skip
_VARIANT_LETTERS = {"imath": "i", "jmath": "j", "omicron": "o", "hslash": "hbar"}
SYMBOLS: dict[str, tuple[str, str]] = {
    **{f"\\{name}": ("word", meaning) for name, meaning in CALLABLE.items() if name != "diff"},
    **{f"\\{prefix}{name}": ("name", name) for name in GREEK_NAMES for prefix in ("", "var", "up", "Up")},
    **{f"\\{name}": ("name", name) for name in ("Pr", "KL", "dim", "arg", "hbar", "deg", "gcd")},
    **{f"\\{name}": ("name", letter) for name, letter in _VARIANT_LETTERS.items()},
    r"\sup": ("word", "max"),
    r"\inf": ("word", "min"),
    **{letter: ("name", name) for letter, name in GREEK.items()},
    **{
        spelling: (kind, meaning)
        for kind, table in _SYMBOLS.items()
        for spelling, meaning in _spellings(table).items()
    },
}
# Macros so common that they are read even where their definition is out of sight: the letter and its font.
COMMON_MACROS = {
    **{f"\\{letter}": (letter, "blackboard") for letter in "RENZQCP"},
    **dict.fromkeys((r"\RR", r"\Re", r"\reals", r"\Reals", r"\Real"), ("R", "blackboard")),
    r"\EE": ("E", "blackboard"),
    r"\Ind": ("1", "blackboard"),
    **dict.fromkeys((r"\d", r"\dd", r"\dif", r"\odif", r"\differential"), ("d", "upright")),
    r"\eps": ("epsilon", ""),
}
LINKS = _words("= := =: != =d =? ← ≈ ≠ < ≤ > ≥ ∝")
CLOSERS = dict(zip("([{⟨⌊⌈|‖", ")]}⟩⌋⌉|‖", strict=True))
MIXED_BRACKETS = {"|⟩": "a ket", "⟨|": "a bra", "⌊⌉": "a rounded value", "⌈⌋": "a rounded value"}
COMBINING_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde", "\u0307": "dot"}

TEXT_COMMANDS = _words(
    r"\text \textrm \textit \textbf \textsf \texttt \textnormal \textup \textsc \textsl \textmd "
    r"\mbox \hbox \emph"
)
UPRIGHT_COMMANDS = _words(
    r"\mathrm \operatorname \mathsf \mathtt \mathit \mathnormal \mathup \mathsfit "
    r"\operatornamewithlimits"
)
# Authors who use two commands of one font for one letter may mean two things by it.
STYLES = _spellings({
    "vec": r"\vec \overrightarrow", "underline": r"\underline", "mathfrak": r"\mathfrak \frak",
    "mathscr": r"\mathscr \mathpzc \EuScript \mathbfcal", "mathrm": r"\mathrm \text \textrm \rm",
    "mathsf": r"\mathsf \mathsfit \textsf \sf", "mathtt": r"\mathtt \texttt \tt",
})  # fmt: skip
# A differential, a constant, an operator or a transpose is the same whether it is upright or not.
UPRIGHT_BY_CUSTOM = _words("d e i j p E H P T")
FONT_SWITCHES = _spellings({"bold": r"\bf", "upright": r"\rm \sf \tt", "script": r"\cal"})
SPACES = _words(r"\; \: \> \enspace \enskip \space \thickspace \medspace") | {"\\ ", "\\\n", "\\\t", "\\\r"}
IGNORED = _words(
    r"\, \! \/ \- \thinspace \negthinspace \negmedspace \negthickspace \limits \nolimits \displaylimits "
    r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \nonumber \notag \hline \hdashline \strut "
    r"\mathstrut \small \large \Large \LARGE \huge \Huge \tiny \normalsize \it \em \footnotesize \scriptsize "
    r"\allowbreak \nobreak \relax \protect \centering \boldmath \unboldmath \noindent \xspace "
    r"\bgroup \egroup \phantomsection "
    r"\begingroup \endgroup \aftergroup \adjustlimits \IEEEnonumber \IEEEyesnumber \IEEEyessubnumber "
    r"\IEEEnosubnumber \IEEEeqnarraynumspace \allowdisplaybreaks \normalfont \smallskip \medskip "
    r"\bigskip \toprule \midrule \bottomrule \normalcolor \hfil \unskip \ignorespaces \null"
)
# Commands that show nothing, each with its arguments: mandatory, optional, or a dimension.
DROPPED = _spellings({
    "m": r"\phantom \vphantom \hphantom \vspace \hspace \cline \mspace \noalign \index \stepcounter "
         r"\refstepcounter \vdotswithin \shortvdotswithin \glsadd \raisetag \require",
    "om": r"\color \footnote \cellcolor \rowcolor", "mm": r"\setlength \addtocounter \setcounter",
    "o": r"\displaybreak \MoveEqLeft \footnotemark \linebreak \nolinebreak \pagebreak \pause",
    "omm": r"\rule",
    "d": r"\kern \mkern \hskip \mskip", "": r"\onslide",
})  # fmt: skip
# Commands that only dress their last argument, each with the arguments before it.
WRAPPERS = _spellings({
    "": r"\boxed \Aboxed \underbrace \overbrace \mathop \mathrel \mathbin \mathord "
        r"\mathopen \mathclose \mathinner \mathpunct \mathclap \mathllap \mathrlap \ensuremath \lefteqn "
        r"\ensurestackMath \vcenter \structure \uncover \visible \alert \hiderel \displaylines",
    "o": r"\smash \smashoperator \cramped \bbox \hyperref \shoveleft \shoveright \tcbhighmath \tcboxmath",
    "oo": r"\underbracket \overbracket", "om": r"\textcolor \mathcolor \tikzmarknode \eqnmarkbox",
    "m": r"\href \hyperlink \hypertarget \class \cssId \style \htmlClass \htmlId \htmlStyle",
    "mm": r"\multicolumn \IEEEeqnarraymulticol",
})  # fmt: skip
# The same, but LaTeX sets their last argument as text, with any maths between dollars.
BOXES = _spellings({
    "": r"\fbox", "oo": r"\makebox \framebox", "om": r"\colorbox \parbox", "mo": r"\scalebox",
    "moo": r"\raisebox", "m": r"\adjustbox", "mm": r"\resizebox", "omm": r"\fcolorbox",
})  # fmt: skip
# Commands that put these brackets round their argument.
ENCLOSING = _spellings({
    "||": r"\abs \absolutevalue \vqty", "‖‖": r"\norm", "⌊⌋": r"\floor", "⌈⌉": r"\ceil", "()": r"\pqty",
    "[]": r"\bqty", "{}": r"\qty \Bqty \set \Set", "|⟩": r"\ket \Ket", "⟨|": r"\bra \Bra",
})  # fmt: skip
# Signs that stretch under their label.
EXTENSIBLE = _spellings({
    "→": r"\xrightarrow \xmapsto \xhookrightarrow \xrightharpoonup", "=": r"\xlongequal", "←": r"\xleftarrow",
    "⇒": r"\xRightarrow", "⇔": r"\xLeftrightarrow",
})  # fmt: skip
# Standard commands for what we cannot compute with, each with the most arguments that it takes.
WITHOUT_MEANING = {
    command: int(count)
    for command, count in _spellings({
        "0": r"\oplus \ominus \uplus \sqcup \sqcap \boxplus \boxminus \boxtimes \boxdot \circledast "
             r"\circledcirc \diamond \triangle \bigtriangleup \triangleleft \triangleright \ltimes \rtimes "
             r"\bowtie \wr \amalg \veebar \barwedge \dotplus \ddagger \sharp \flat \natural \bmod \mod "
             r"\bigoplus \bigotimes \bigodot \biguplus \bigsqcup \bigvee \bigwedge \coprod \oint \oiint "
             r"\fint \limsup \liminf \varlimsup \varliminf \varinjlim \varprojlim \Im \ker \hom \complement "
             r"\angle \measuredangle \aleph \beth \wp \mho \heartsuit \diamondsuit \clubsuit \spadesuit "
             r"\lozenge \Diamond \bigstar \bigcirc \surd \# \& \S \llbracket \rrbracket \ulcorner \urcorner "
             r"\llcorner \lrcorner \curl \divergence \laplacian \Res \PV \pv \brace \brack "
             r"\restriction \upharpoonright \injlim \projlim \idotsint \eth \Finv \Game \Bbbk \gimel \daleth "
             r"\blacktriangle \blacklozenge \curlywedge \curlyvee \Cap \Cup \circleddash "
             r"\divideontimes \ddag",
        "1": r"\Sexpr \pmod \pod \mathring \breve \acute \grave \dddot \ddddot \overleftarrow "
             r"\overleftrightarrow "
             r"\underrightarrow \underleftarrow \utilde \underbar \slashed \order \vu \Braket \dmat "
             r"\bordermatrix \mqty \eval \evaluated \ce \numlist "
             r"\complexnum \includegraphics",
        "2": r"\braket \ketbra \ip \innerproduct \op \dyad \outerproduct \expval \ev \expectationvalue \comm "
             r"\commutator \acomm \anticommutator \pb \poissonbracket \fdv \mdv \adv \jdv \splitfrac "
             r"\splitdfrac \numrange \accentset \underaccent",
        "3": r"\mel \matrixel \matrixelement \prescript \sideset \SIrange \qtyrange",
        "4": r"\mathchoice", "6": r"\genfrac",
    }).items()
}  # fmt: skip
REFERENCES = _words(r"\ref \eqref \cref \Cref \autoref \labelcref \cite \citep \citet")
GLOSSARY_COMMANDS = _words(
    r"\gls \Gls \glspl \glssymbol \glsentrysymbol \glsentryname \glsentrytext \glsname \glstext \glsxtrshort "
    r"\acrshort \ac \acs"
)
QUAD_WORDS = _words(r"\qif \qthen \qelse \qotherwise \qgiven \qusing \qsince \qlet \qfor \qand \qor \qas")
SIZES = frozenset(f"\\{size}{end}" for size in ("big", "Big", "bigg", "Bigg") for end in ("", "l", "r", "m"))
MATRIX_BRACKETS = {
    f"{prefix}{family}": {"v": "|", "V": "‖"}.get(prefix, "")
    for prefix in ("", *"pbBvV")
    for family in ("matrix", "smallmatrix", "NiceMatrix")
} | dict.fromkeys(("array", "subarray"), "")
# The matrices of physics. The bracket after `\mqty` says which it is.
MATRIX_COMMANDS = _spellings({
    "": r"\mqty \smqty \matrixquantity", "(": r"\pmqty \Pmqty \spmqty", "[": r"\bmqty \sbmqty",
    "|": r"\vmqty \mdet \smdet \matrixdeterminant",
})  # fmt: skip
CASES = _words("cases dcases rcases drcases")
ENVIRONMENT_ARGUMENTS = _spellings({
    "m": "array subarray alignat alignedat xalignat tabular", "om": "IEEEeqnarraybox",
    "o": "dgroup",
})  # fmt: skip

UNITS = _words(
    "bit bits Bit Bits nat nats dits bans shannons hartleys byte bytes KB kB MB GB TB KiB MiB GiB km cm "
    "mm ft kg mg ml ms sec secs second seconds min mins minute minutes hr hrs hour hours day days week "
    "weeks month months year years yrs step steps epochs iterations samples parameters params tokens "
    "dollars euros cents USD EUR mph Hz kHz MHz GHz dB miles metres meters feet inches grams litres "
    "liters rad radians FLOPs flops 比特 奈特 字节 비트 ビット epoch iteration sample token"
)
# After a lone number that a calculation gives, these letters are units.
LETTER_UNITS = _words("m s h g")
# Units that only count things, so that no conversion can hide in a product of them.
COUNTED = _words("step epoch iteration sample parameter param token")
# Each word after a number, with the power of ten that it multiplies by.
MULTIPLIERS = {
    word: power
    for power, spellings in {
        3: "thousand thousands Tausend тыс", 4: "万 萬 만", 7: "千万 천만", 8: "亿 億 억",
        6: "million millions Million Millionen Mio millones млн 百万 백만",
        9: "billion billions bn Milliarden Mrd milliards млрд", 12: "trillion 万亿",
    }.items()
    for word in spellings.split()
}  # fmt: skip
# What a result may have been divided by, to put it in this unit.
CONVERSIONS = {
    unit: factors.split()
    for units, factors in {
        "KB kB KiB": "1e3 1024", "MB MiB": "1e6 1048576 1e3 1024", "GB GiB": "1e9 1073741824 1e3 1024",
        "TB": "1e12 1099511627776 1e3 1024", "byte": "8", "km kg kHz": "1e3", "MHz": "1e6", "GHz": "1e9",
        "ms mm mg ml": "1e-3", "cm cent": "1e-2", "min minute": "60", "h hr hour": "60 3600",
        "day": "24 86400", "week": "7", "year yr": "12 365",
    }.items()
    for unit in units.split()
}  # fmt: skip
MULTIPLYING_LETTERS = {"k": 3, "K": 3, "M": 6, "B": 9}
# After a result and a dash, these comment on it.
COMMENTS = _words(
    "correct right wrong incorrect ok okay done good fine true false yes yep checked verified matches nice "
    "great easy qed see stimmt richtig falsch passt correcto bien верно правильно неверно ответ"
)
# Two letters are a product or a symbol, unless they are one of these or a connective.
SHORT_WORDS = _words("de la el le se en un ok OK up he me us am im zu um")
# A number after one of these counts things in the text.
NUMBERED_WORDS = _words(
    "example exercise problem question step case part task layer epoch iteration aufgabe beispiel "
    "schritt fall ejemplo ejercicio paso 例 例子 例题 步骤 예제 문제"
)
# Words that join statements, and so are neither names nor part of a side.
CONNECTIVES = _words(
    "and or so if then else where with for when while since because as is are was were be we it its "
    "this that these those the an thus hence therefore but not no let given get gets gives give giving "
    "yields have has to in on at by from which also now here there means implies iff otherwise all any "
    "each every such subject using use assume suppose set solve find take put note say says only both "
    "than into my our you i.e. e.g. s.t. w.r.t. vs of und oder wenn falls sonst dann mit für ist sind "
    "der die das sei gilt wobei daher damit con si que es et donc avec pour entonces"
)
# Beside a side, these words may be part of it: `half of x`, `3 squared`, `2 million`.
ARITHMETIC_WORDS = _words(
    "of times plus minus over divided multiplied twice half double triple squared cubed square cube "
    "root mod modulo choose percent hundred thousand million millions billion trillion dozen factorial "
    "power negative derivative integral inverse reciprocal log ln exp sqrt sin cos tan sum product mean "
    "average variance mal geteilt hoch von Prozent Millionen Mio de por entre fois "
    "pct pp bp bps ppm permille lakh crore grand mil mille menos más veces moins из от плюс минус степени"
)
ARITHMETIC_BEFORE = tuple(_words(
    "乘 乘以 加 加上 减 减去 除以 根号 负 分之 的 倍 かける 掛ける たす 足す ひく 引く わる 割る "
    "ルート マイナス 分の 곱하기 더하기 빼기 나누기 루트 분의"
))  # fmt: skip
ARITHMETIC_AFTER = tuple(_words(
    "乘 加上 减去 除以 万 亿 億 千 百 的平方 的立方 成 折 分之 割 分の パーセント "
    "만 억 천 백 할 분의 퍼센트 프로 процент ‰"
))  # fmt: skip
# After `4x`, these show that it is a factor.
COMPARATIVES = _words("faster slower speedup more less fewer larger smaller bigger cheaper higher lower")
IF_WORDS = _words("if for when where falls wenn für si 如果 若 当")
PARITIES = {"even": 0, "odd": 1}
OTHERWISE = _words("otherwise else elsewhere o.w o/w sonst 其他 其它 否则 其他情况")
