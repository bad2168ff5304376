"""The named languages that are not regular. FLaRe's are those of Butoi et al. (2025)."""

from statewise.languages.irregular import arithmetic, copying, counting

IRREGULAR = counting.LANGUAGES | copying.LANGUAGES | arithmetic.LANGUAGES
