-- What the searches of experiments/tuning share.
local searches = {}

---@class Stage
---@field name string
---@field trial table what all its candidates train with, `validation` included
---@field arms table[]
---@field keep number? the share that goes on after a rung; by default all
---@field score function? by default accuracy

---The fields of a `tune` that holds several searches, each a contest of its own.
---@param fields { title: string, by: string, rungs: integer[]?, quick: table, [integer]: Stage }
---@return table
function searches.in_stages(fields)
  local arms, stages = {}, {}
  for index, stage in ipairs(fields) do
    stage.trial.name, stages[stage.name] = stage.name, stage
    arms[index] = cross(grid { stage = { stage.trial } }, stage.arms)
  end
  return {
    title = fields.title,
    arms = join(table.unpack(arms)),
    by = { "stage", fields.by },
    rungs = fields.rungs or {},
    keep = function(settings) return stages[settings.stage].keep or 1 end,
    score = function(metric, settings)
      local score = stages[settings.stage].score
      return score and score(metric, settings) or metric "accuracy"
    end,
    seeds = 0,
    quick = fields.quick,
  }
end

---A score: accuracy, and one point for every `decibels` of the reconstruction from layer 2.
---@param decibels number
---@return function
function searches.accuracy_and_psnr(decibels)
  return function(metric) return metric "accuracy" + metric("psnr", 2) / decibels end
end

---A score: accuracy, less half a point for each dB by which DBPC's worst layer misses Table IV.
---@param data "mnist"|"fashion"
---@param first integer
---@param last integer the layers of Table IV that count
---@param options { method: string?, missing_layers: integer? }? Table IV's method, if not its CNN; and how many fewer
---layers the candidates have, below `first`
---@return function
function searches.accuracy_above_table4(data, first, last, options)
  local method, missing_layers = options and options.method or "DBPC-CNN", options and options.missing_layers or 0
  return function(metric, settings)
    local shortfall = 0
    for layer = first, settings.rule == "dbpc" and last or 0 do
      local quoted = published(method, data, "psnr_released", layer)
      shortfall = math.max(shortfall, quoted - metric("psnr_released", layer - missing_layers))
    end
    return metric "accuracy" - shortfall / 2
  end
end

return searches
