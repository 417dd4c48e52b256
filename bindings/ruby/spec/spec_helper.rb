# frozen_string_literal: true

require 'calicogen'

RSpec.configure do |config|
  config.disable_monkey_patching!
  config.order = :random
  config.after { Calicogen.backend = nil }
end
