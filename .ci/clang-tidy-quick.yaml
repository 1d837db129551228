# The checks of .clang-tidy that find the most for their time: for CI, and for the tests' sources.
Checks: >
  -*,
  bugprone-dangling-handle,
  bugprone-inaccurate-erase,
  bugprone-integer-division,
  bugprone-sizeof-expression,
  bugprone-suspicious-missing-comma,
  bugprone-undefined-memory-manipulation,
  bugprone-unused-raii,
  bugprone-use-after-move,
  misc-definitions-in-headers,
  misc-redundant-expression,
  performance-for-range-copy,
  performance-move-const-arg,
  readability-misleading-indentation
WarningsAsErrors: '*'
HeaderFilterRegex: '/(src|tools|tests|bench)/'
