-- Plain Lua, for what no declaration covers: halve the rate whenever validation accuracy stalls.
--   dbpc run experiments/examples/by_hand.lua
local settings = preset "tuned/fcn-mnist" { epochs = 6, schedule = "constant", validation = 2000, train_limit = 6000 }
local run = create(settings)
local rate, best = settings.lr_w, 0

while run:epoch() do
  local accuracy = run:metric("validation", "accuracy")
  if accuracy < best + 0.1 then
    rate = rate / 2
    run:set("lr_w", rate)
  end
  best = math.max(best, accuracy)
end

print(("%s: test accuracy %.2f%%, last rate %g"):format(run:outcome(), run:metric("test", "accuracy"), rate))
