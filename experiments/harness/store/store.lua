return require "store.runs"
