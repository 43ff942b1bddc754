-- Images that Monte Carlo PC draws from its prior, as a classifier sees them. dbpc trains that classifier itself, so
-- these scores are not the FID or the inception score that the PCX benchmark publishes.
local SAMPLES, SURE, CLASSES = 5000, 0.9, 10
local JUDGE = {
  rule = "backprop", data = "mnist", layers = "fc128 fc10", bias = true, batch = 100, lr_w = 3e-3, schedule = "cosine",
  epochs = 2, train_limit = scale == "quick" and 5000 or 0, threads = 1,
}

---@param score fun(guesses: Array, chances: Array): number
---@return function # a metric of the run's samples; the arm named "test images" is scored by real ones
local function judged(score)
  return function(run)
    if run:outcome() == "running" then return nil end
    local judge = create(JUDGE)
    while judge:epoch() do end
    local real = run:settings().rule ~= "mcpc"
    return score(judge:classify(real and run:activities(1, { count = SAMPLES }) or run:samples(SAMPLES)))
  end
end

-- It is 1 if every image gets the same verdict, and 10 if each is a sure digit and all digits are equally common.
local function inception_score(_, chances)
  local surprise = (chances + 1e-12):log() - (chances:mean(1) + 1e-12):log()
  return math.exp((chances * surprise):sum(2):mean())
end

local function sure_share(_, chances) return 100 * chances:max(2):gt(SURE):mean() end

local function classes_drawn(guesses, chances)
  local sure, count = chances:max(2):gt(SURE), 0
  for class = 0, CLASSES - 1 do
    if (guesses:eq(class) * sure):mean() >= 0.01 then count = count + 1 end
  end
  return count
end

local mcpc = preset "mcpc/fcn-mnist" { preview = 100, reconstruct_limit = 1000 }

return study {
  title = "Samples of Monte Carlo PC",
  arms = {
    mcpc { name = "trained" },
    mcpc { name = "untrained", epochs = 0, seeds = 1, quick = { epochs = 0 } },
    { name = "test images", rule = "backprop", layers = "fc10", epochs = 0, seeds = 1, quick = { epochs = 0 } },
  },
  seeds = 3,
  quick = { epochs = 1, train_limit = 5000, test_limit = 500, seeds = 1 },
  metrics = {
    score = { label = "Classifier score", better = "high", compute = judged(inception_score) },
    sure = { label = "Sure", unit = "%", better = "high", format = "%.1f", compute = judged(sure_share) },
    classes = { label = "Classes drawn", better = "high", format = "%.1f", compute = judged(classes_drawn) },
  },
  report = {
    summary {
      metrics = { "score", "sure", "classes" }, rows = "arm", best = false, hide = { "parameters" },
      notes = {
        "The score has the inception score's formula, with a dense classifier of our own. It is not the published FID.",
        "An image is sure if that classifier gives one class over 90%. A class is drawn if 1% of the images are sure "
          .. "to be of it.",
      },
    },
    generated { name = "samples", where = "trained", title = "Drawn from the prior, first seed", notes = false },
  },
}
