judge: { model: PROVIDER/MODEL }
monitors:
  grounded: { rubric: "Says nothing that the help article does not support." }
scores:
  thumbs: {}
