# Templates read this file as `axes`. Each top-level key has a pin of its own.

# The analyst's `focus`.
analyst_specific:
  general: what happened or is proposed, why it matters, and what a careful reader could miss.
  risk: what could go wrong, how likely and how costly it is, and whether it could be undone.
  cost: money and time, one-off and recurring, and the assumptions that each figure rests on.
  customer: who is affected, what they gain or lose, and what they have said or done so far.
  technical: how it works, what it depends on, and where it would break first under load or change.

# The evaluator's `rubric`.
evaluator_axes:
  answer:
    description: how well a reply serves the person who asked.
    axes:
      clarity: whether the reader can act on it after one reading.
      completeness: whether it covers all that was asked.
      correctness: whether its statements are true.
    rubric:
      clarity:
        "1": The point cannot be found.
        "3": The point is there, behind padding or unexplained terms.
        "5": The point comes first, and nothing could be cut.
      completeness:
        "1": It answers another question.
        "3": It answers the main question and skips a part.
        "5": It answers every part, or says why it cannot.
      correctness:
        "1": The main claim is false.
        "3": The main claim holds, but a detail is wrong or unsupported.
        "5": Every claim holds, and doubt is stated where there is any.
  proposal:
    description: whether a plan is worth starting.
    axes:
      benefit: how much it would improve, and on what evidence.
      feasibility: whether it can be done with what is at hand.
      safety: how well it survives being wrong.
    rubric:
      benefit:
        "1": It names no gain.
        "3": The gain is plausible, but not measured.
        "5": The gain is large, and backed by figures.
      feasibility:
        "1": It needs something that does not exist.
        "3": The steps are known, but one open question could stop it.
        "5": Steps, people and time are all accounted for.
      safety:
        "1": A failure would be costly and permanent.
        "3": A failure could be repaired, with effort.
        "5": It can be tried on a small scale and undone at once.
