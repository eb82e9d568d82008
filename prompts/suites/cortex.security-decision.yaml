# A language model wrote these cases and labelled them; no security analyst has reviewed them.
# They catch a version that gets worse. Add cases of your own before you trust the pass rate.
min-cases: 24
min-pass-rate: 0.8
max-drop: 0.05
