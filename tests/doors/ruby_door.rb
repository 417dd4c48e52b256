# frozen_string_literal: true

# Reads a JSON map of inventories, and prints what the gem makes of each.

require 'calicogen'

def outcome(inventory)
  warnings = []
  yaml = Calicogen.to_yaml(inventory) { |warning| warnings << warning }
  { yaml: yaml, documents: Calicogen.render(inventory) { nil }, diagnostics: warnings }
rescue Calicogen::InvalidInventory => e
  { diagnostics: e.diagnostics }
end

outcomes = JSON.parse($stdin.read).transform_values { |inventory| outcome(inventory) }
puts JSON.generate(backend: Calicogen.backend, outcomes: outcomes)
