"""Prose cues, one table for each language. A new language is a new table.

Each value is a regular expression, matched as whole words and in any letter case. `§` stands for a formula.
"""

ENGLISH = {
    # What a sentence does
    "define": r"let|defin\w+|denot\w+|write|writing|put|call(?:ed)?|introduc\w+|from (?:here|now) on|redefine"
    r"|instead|this time|suppose|assume|example|exercise|plot|consider|take|choose|choosing|use|new|replac\w+|modif\w+|add(?:s|ing)?|switch\w*",
    "assume": r"assum\w+|suppos\w+|throughout|let|satisf(?:y|ies|ying)|normali[sz]ed|(?:sums?|adds?) (?:up )?to",
    "solve": r"by convention|solv\w+|find|roots?|set(?:s|ting)?\b.{0,60}\b(?:to|equal) (?:zero|0|§)|set(?:ting)?(?= §)|equat(?:e|ing)"
    r"|subject to|s\.t\.|such that|so that|requir\w+|vanish\w*|constrain\w+|conditions?|stationary|critical points?"
    r"|(?:at|for) (?:the|a|an) (?:optimum|maximum|minimum|mode|solution|boundary)|look(?:ing)? for|need|want|must"
    r"|normal equations?|(?:the|an?|this) (?:\w+ )?equations?(?! §?\s*\\eqref)|forces?|hypothes[ie]s|H_?[01]"
    r"|for (?:which|what)|make|boundary|fixed point|first.order condition|eigen\w+|satisf(?:y|ies|ying)",
    "suppose": r"(?<!only )if|when(?:ever)?|provided|unless|in the (?:\w+ )?case|in case|special case|case(?= §| \d|:)"
    r"|iff|assuming|supposing|as long as|otherwise",
    "locally": r"for|at",
    "explain": r"where|with|here|in which|for|if|when",
    "derive": r"hence|thus|therefore|so|then|we (?:have|get|obtain|find|see)|gives?|giving|yields?|follows|becomes?"
    r"|implies|simplif\w+|rearrang\w+|expand\w+|differentiat\w+|rewrit\w+|reduces? to|leads? to|i\.e\.|that is"
    r"|(?:solv|invert|multiply|divid|collect|factor|cancel|tak|integrat|sum|combin|isolat)\w*ing|equivalently|in other words|note that|recall|since|because",
    "always": r"for (?:all|every|any|each)|identit(?:y|ies)|always|in general|any (?:real|number|positive)"
    r"|arbitrary|identically",
    "leans": r"\\eqref|using|us(?:e|ed) (?:the|that)|substitut\w+|plug\w*|insert\w*|apply\w*|applied|by (?:the )?"
    r"(?:definition|assumption|symmetry|lemma|theorem)|independen\w+|equation \(?\d|eq\.|up to|ignor\w+|drop\w*"
    r"|th(?:is|at) case|under|omit\w*|absorb\w*|constants?",
    "negate": r"pretend\w*|mistakes?|mistaken(?:ly)?|false|wrong(?:ly)?|incorrect(?:ly)?|(?:not|nor is it|isn't|never) true"
    r"|(?:does|do|did|need)(?: not|n't) (?:\w+ )?hold|tempt\w+|blunders?|fallacy|erroneous\w*|misconception"
    r"|(?:do not|don't|never|cannot|can't) (?:write|say|conclude|assume|claim)|first guess|might (?:think|guess|expect)"
    r"|not the case|contradiction|absurd|naively|typo|misprint",
    "approximate": r"to (?:first|second|leading) order|for (?:\w+ )?(?:small|large)|approximat\w+|roughly|asymptotic\w*"
    r"|in the limit|taylor|lineari[sz]\w+|neglect\w*",
    "other-arithmetic": r"mod|modulo|remainder|in (?:binary|hex\w*|octal|floats?|float\d+|floating.point)|boolean|xor"
    r"|(?:integer|floor) division|round(?:ed|ing|s)? (?:up|down)|overflows? to",
    "unnormalised": r"unnormali[sz]ed|up to (?:an? )?(?:\w+ )?(?:constant|factor|scal\w+|sign)s?",
    "zero": r"zero|vanish\w*|solv\w+|at the (?:optimum|maximum|minimum)|stationary|(?:maximum|minimum|optimum|estimate|mle) is",
    "or": r"or",
    "and": r"and",
    "premise": r"let|given(?! by)|consider|suppose|assume|defin\w+|denot\w+",
    "theorem": r"^\W*(?:theorem|lemma|proposition|corollary|claim)",
    "proof": r"^\W*proof",
    # Conventions
    "base-2": r"base[- ](?:is )?(?:2|two)|in bits|binary logarithms?",
    "base-e": r"natural log\w*|base[- ](?:is )?e|in nats",
    "base-10": r"base[- ](?:is )?(?:10|ten)|common logarithms?|in (?:hartleys|dits|bans)",
    "numerator": r"numerator[- ]layout|jacobian (?:layout|formulation)|(?:gradients?|derivatives?) (?:is a|are|as) row",
    "denominator": r"denominator[- ]layout|(?:gradients?|derivatives?) (?:is a|are|as) column|shaped like",
    # Grammar of descriptions
    "is": r"is|are|be|being|has|have|having|whose|denotes?|represents?|remains?|stays?|happens? to be",
    "singular": r"is|has|denotes|represents|whose|an?",
    "not": r"not|non|no|n't|never|neither",
    "clause": r"where|which|that|when|if|then|so|while|but|with(?! (?:full|ortho|posi|unit))|for|from|by|to|on|at|in"
    r"|of(?! (?:full|length|size|dimension|shape))|between|than|as|let|suppose|assume|throughout|over|into|under",
    "length": r"(?:length|size|dimension(?:ality)?|vectors? of|column of)",
    "dimensional": r"-?\s?(?:dimensional|vectors?|dim)",
    "by": r"by",
    "rows": r"rows?",
    "columns": r"columns?",
    # Descriptions
    "scalar": r"scalars?|numbers?|(?<=a )constant",
    "vector": r"vectors?",
    "matrix": r"matri(?:x|ces)",
    "square": r"square",
    "real": r"reals?",
    "positive": r"positive(?![- ](?:semi|def|det|class|result|rate|label|example))|standard deviations?|rates?"
    r"|variances?(?! of)|width|temperature",
    "non-negative": r"non-?negative",
    "negative": r"(?<!non-)negative(?![- ](?:semi|def|log|class|label|example))",
    "integer": r"integers?|whole numbers?",
    "count": r"natural numbers?|counts?",
    "probability": r"probabilit(?:y|ies)(?! (?:vector|dist|mass|dens|of))|chance",
    "binary": r"binary",
    "symmetric": r"(?<!skew-)(?<!anti)symmetric|hessian|laplacian|orthogonal project\w+",
    "positive definite": r"positive[- ](?:semi-?)?definite|(?:covariance|precision|correlation|gram|kernel|scatter|information) matri(?:x|ces)|spd|psd",
    "covariance": r"covariance(?! (?:of|between))",
    "skew-symmetric": r"skew-symmetric|antisymmetric",
    "diagonal": r"diagonal(?! (?:entr|element))",
    "orthogonal": r"(?:orthogonal|orthonormal|rotation|permutation|unitary)(?! (?:to|vectors?|proj))",
    "idempotent": r"idempotent|projection(?! of)|projector",
    "lower triangular": r"lower[- ]triangular",
    "upper triangular": r"upper[- ]triangular",
    "of full column rank": r"full (?:column )?rank|independent columns",
    "of full row rank": r"full row rank|independent rows",
    "of positive determinant": r"positive determinant",
    "a unit vector": r"unit (?:vectors?|length|norm)",
    "one-hot": r"one[- ]hot",
    "a probability vector": r"probability vectors?|(?:entries|components|rows) (?:that )?(?:sum|add up) to (?:one|1)",
}

CHINESE = {
    "define": r"设|令|记|定义|现在|假设|考虑|例如|绘制|改为|换成|引入|加上",
    "assume": r"假设|假定|设|满足",
    "solve": r"求解|解方程|方程|解得|解出|令.{0,30}(?:为|等于)\s*(?:0|零)|令(?=\s*§)|使得?|约束|条件(?!熵|概率)|驻点|极值点|要求|满足",
    "suppose": r"如果|若|当|假如|情况下|特例",
    "locally": r"对于?|在|取",
    "explain": r"其中|这里|式中",
    "derive": r"所以|因此|于是|从而|可得|得到?|则|故|即|化简|展开|整理|求导|因为|由于",
    "always": r"任意|所有|恒等式?|恒成立|一般地",
    "leans": r"代入|利用|根据|忽略|常数|独立",
    "negate": r"错误|不对|不成立|误以为|误区|错的|矛盾",
    "approximate": r"近似|很小|很大|泰勒|一阶",
    "other-arithmetic": r"取模|余数?\s*\d|二进制|整除|取整",
    "zero": r"为\s*[0零]|等于\s*[0零]|解得",
    "or": r"或者?",
    "and": r"且|和|与",
    "theorem": r"^\W*(?:定理|引理|命题)",
    "proof": r"^\W*证明",
    "base-2": r"以\s*2\s*为底|底数?[为是取]\s*2|单位\W{0,2}[为是]?\s*(?:比特|bit)",
    "base-e": r"自然对数|以\s*e\s*为底|单位\W{0,2}[为是]?\s*(?:奈特|nat)",
    "base-10": r"常用对数|以\s*10\s*为底",
    "numerator": r"分子布局",
    "denominator": r"分母布局",
    "is": r"是|为|表示",
    "singular": r"是一个",
    "not": r"不|非(?!负)",
    "clause": r"其中|则|那么|对于?|设|若|当|的(?=\s*§)",
    "length": r"长度为|维度为",
    "dimensional": r"维",
    "rows": r"行",
    "columns": r"列",
    "scalar": r"标量|常数|实数",
    "vector": r"向量",
    "matrix": r"矩阵|方阵",
    "square": r"方阵",
    "real": r"实数",
    "positive": r"正数|正实数|正整数|标准差|学习率",
    "non-negative": r"非负",
    "negative": r"(?<!非)负数",
    "integer": r"整数",
    "count": r"自然数",
    "probability": r"概率(?!分布|密度|向量)",
    "symmetric": r"(?<!反)对称",
    "positive definite": r"正定|协方差矩阵",
    "skew-symmetric": r"反对称",
    "diagonal": r"对角",
    "orthogonal": r"正交",
    "idempotent": r"幂等",
    "of full column rank": r"列满秩",
    "of full row rank": r"行满秩",
    "a unit vector": r"单位向量",
    "one-hot": r"独热",
    "a probability vector": r"概率向量",
}

GERMAN = {
    "define": r"seien|sei|definier\w+|bezeichne\w*|setze\w*|schreibe\w*|ab jetzt|nun|betrachte\w*",
    "assume": r"angenommen|annahme|seien|sei|gelte|erfüll\w+",
    "solve": r"löse\w*|lösung\w*|aufl\w+|gleichung(?:en)?|bestimme\w*|gesucht|nullstellen?|null ?setzen|gleich null"
    r"|\w*bedingung\w*|sodass|so dass|soll|muss|für welche[sn]?|im (?:maximum|minimum|optimum)|\w*hypothese",
    "suppose": r"wenn|falls(?! (?:by|to|from|off|below|into|in|as|with)\b)|im fall\w*|sofern|spezialfall",
    "locally": r"für|bei|an der stelle",
    "explain": r"wobei|mit|dabei|hier(?:bei)?|für|falls|wenn",
    "derive": r"also|somit|damit|daher|folglich|folgt|ergibt|liefert|erhalten|erhält|gilt|dann|weil|denn",
    "always": r"für (?:alle|jede[sn]?)|beliebige?[sn]?|immer|stets|identität",
    "leans": r"einsetzen|eingesetzt|wegen|unabhängig\w*|konstante\w*",
    "negate": r"falsch\w*|fehler(?!funktion)|irrtum|gilt nicht|nicht richtig|widerspruch",
    "approximate": r"näherung\w*|für (?:kleine|große)[sn]?|erster ordnung",
    "other-arithmetic": r"rest(?= \d)|binär\w*|a(?:uf|b)gerundet",
    "zero": r"null(?:setzen)?|auflösen",
    "or": r"oder",
    "and": r"und",
    "theorem": r"^\W*(?:satz|behauptung)(?=\W*(?:\d|$|:))",
    "proof": r"^\W*beweis",
    "base-2": r"basis (?:2|zwei)|in bits?|zweierlogarithmus",
    "base-e": r"natürliche[nr]? logarithm\w+|basis e",
    "base-10": r"basis (?:10|zehn)|zehnerlogarithmus|dekadische\w*",
    "numerator": r"zähler-?layout",
    "denominator": r"nenner-?layout",
    "is": r"ist|sind|sei|seien|hat|haben|habe|eine?",
    "singular": r"ist|sei|hat|habe|eine?",
    "not": r"nicht|keine?",
    "clause": r"wobei|dann|mit(?! voll)|für|von|zu|auf|wenn|falls",
    "length": r"länge|dimension",
    "dimensional": r"-?dimensional\w*",
    "rows": r"zeilen?",
    "columns": r"spalten?",
    "scalar": r"skalare?|zahl(?:en)?",
    "vector": r"\w*vektor(?:en)?",
    "matrix": r"\w*matri(?:x|zen)",
    "square": r"quadratische?",
    "real": r"reell\w*",
    "positive": r"positive?[nrs]?(?! (?:semi)?definit)|standardabweichung",
    "non-negative": r"nicht-?negativ\w*",
    "integer": r"ganze[nr]? zahl\w*|ganzzahlig\w*",
    "count": r"natürliche[nr]? zahl\w*",
    "probability": r"\w*wahrscheinlichkeit",
    "symmetric": r"symmetrisch\w*",
    "positive definite": r"positiv (?:semi)?definit\w*|kovarianzmatrix",
    "diagonal": r"diagonal(?:e|matrix)?",
    "orthogonal": r"orthogonale?|orthogonalmatrix",
    "of full column rank": r"volle[mn] (?:spalten)?rang",
    "a unit vector": r"einheitsvektor",
}

# Languages that put spaces between their words, and those that do not.
SPACED = (ENGLISH, GERMAN)
UNSPACED = (CHINESE,)
