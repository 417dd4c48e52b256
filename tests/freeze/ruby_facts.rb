# frozen_string_literal: true

# Prints a line for each public constant, method, argument and option of the gem.

require 'calicogen'

def describe_method(name, method)
  puts name
  method.parameters.each_with_index do |(kind, label), position|
    argument = kind.to_s.start_with?('key') ? "keyword #{label}" : "argument #{position}"
    puts kind == :block ? "#{name}: block" : "#{name}: #{argument}"
    puts "#{name} requires #{argument}" if %i[req keyreq].include?(kind)
  end
end

def describe_methods(scope)
  scope.singleton_methods(false).each { |name| describe_method("#{scope}.#{name}", scope.method(name)) }
  own = scope.public_instance_methods(false) + (scope.private_instance_methods(false) & [:initialize])
  own.each { |name| describe_method("#{scope}##{name}", scope.instance_method(name)) }
end

def describe(scope)
  scope.ancestors.drop(1).grep(Class).each { |ancestor| puts "#{scope} is a #{ancestor}" }
  describe_methods(scope)
  scope.constants(false).each do |name|
    puts "#{scope}::#{name}"
    value = scope.const_get(name)
    describe(value) if value.is_a?(Module)
  end
end

describe(Calicogen)

# Options are a Hash, so only a call shows which ones a method takes.
options = { release: '3.31', ignore: ['dns-cut-off'], secrets: ['hunter2'] }
%i[render to_yaml validate import images].product(options.to_a).each do |name, (option, value)|
  Calicogen.public_send(name, { 'installation' => true }, option => value)
  puts "Calicogen.#{name}: option #{option}"
end
