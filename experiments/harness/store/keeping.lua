return require "store.replacement"
