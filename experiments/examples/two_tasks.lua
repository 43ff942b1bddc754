-- Forgetting: train on the digits 0 to 4, then on 5 to 9, and watch the accuracy on each task.
--   dbpc run experiments/examples/two_tasks.lua
return study {
  base = { tasks = "0-4 5-9", task_outputs = "shared", epochs = 10, schedule = "constant" },
  seeds = 5,
  quick = { epochs = 4, train_limit = 2000, test_limit = 1000, seeds = 3 },
  arms = { preset "tuned/fcn-mnist", preset "backprop/fcn-mnist" },
  report = {
    summary { metrics = { "accuracy_task1", "accuracy_task2" } },
    curves { y = "accuracy_task1" },
    curves { y = "accuracy_task2" },
  },
}
