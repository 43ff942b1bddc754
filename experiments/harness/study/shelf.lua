return require "store.reports"
