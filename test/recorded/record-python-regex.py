"""Records what Python's re answers. Run: python3 test/recorded/record-python-regex.py"""

import json
import pathlib
import platform
import random
import re
import warnings

TEXTS = [
    "get_weather", "Get the WEATHER for a city.", "list-issues", "first line\nsecond line", "ends in a newline\n",
    "A", "Z", "aab", "abab", "ba", "a b", "a.b", "a{2}", "a{,2}", "[x]", "x]", "a-z", "a\\b", "tab\there", "v2 id 42",
    "café crème", "ÉCOLE", "查询天气", "٣ apples", "😀 smile", "Straße", "\u212a", "no\u00a0break", "cr\rlf", "#tag",
]
PATTERNS = r"""weather
get_.*
.*weather.*
^get
city\.$
(?i)WEATHER
issue|weather
\Aa
b\Z
\Z
\z
line$
^second
(?m)^second
(?m)line$
newline$
newline\Z
line.second
(?s)line.second
cr.lf
\bweather\b
\Bea
\bcaf\b
(?a)\bcaf\b
^\w+$
(?a)^\w+$
\d apples
(?a)\d apples
no\sbreak
(?a)no\sbreak
[^\W\d]{6}
[\d\s]{3}
[^\S\n]
天气
école
(?a)école
^.\ssmile
\U0001F600
\u00e9
\xe9
\101
^k$
a{2}
a{,2}b
a{2
a{
a{2,1}
{2}
a\{2\}
[]x]
[^]x]$
[x
[a\-z]z
[z-a]
[\w-a]
[\\]
\[x]
x]
\-
\_
\e
\p{L}
\
(ab)\1
(?P<x>ab)(?P=x)
(?<x>ab)
\2
(?=a)ab
a(?!b)
(?<=a)b
(?<!a)b
(?<=a+)b
(?<=a|ab)b
(?>a+)ab
a++b
a*+a
a+?b
a**
*a
(
)
()
|
(?x) a \  b  # comment
a(?#note)b
a(?i)b
(?s:line.second)
(?-i:A)
(a)?(?(1)b|z)
(a)?\1b
\N{DIGIT TWO}""".split("\n")
PARTS = "a b A . \\w \\W \\d \\s \\b \\B ^ $ * + ? {2} {1,} | ( ) (?: (?= (?! (?<= [ ] [^ - \\1 é".split()

random.seed(1)
warnings.simplefilter("ignore")
PATTERNS += ["".join(random.choices(PARTS, k=random.randint(2, 6))) for _ in range(600)]


def answer(pattern):
    try:
        compiled = re.compile(pattern, re.IGNORECASE)
    except re.error:
        return "error"
    return "".join("1" if compiled.search(text) else "0" for text in TEXTS)


answers = {pattern: answer(pattern) for pattern in PATTERNS}
document = {"python": platform.python_version(), "texts": TEXTS, "answers": answers}
pathlib.Path(__file__).with_name("python-regex.json").write_text(json.dumps(document, indent=0) + "\n")
