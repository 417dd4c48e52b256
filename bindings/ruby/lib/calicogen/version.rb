# frozen_string_literal: true

module Calicogen
  VERSION = '0.1.1'
end
