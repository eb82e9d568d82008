-- For wrk: posts the lines of a file in turn, and ends with the requests, the failures and the p99.
local prepared, turn = {}, 0

function init(arguments)
  local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer " .. arguments[2] }
  for body in io.lines(arguments[1]) do
    table.insert(prepared, wrk.format("POST", nil, headers, body))
  end
end

function request()
  turn = turn % #prepared + 1
  return prepared[turn]
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, failures, latency:percentile(99))
end
