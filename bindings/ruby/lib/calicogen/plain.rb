# frozen_string_literal: true

module Calicogen
  # Copies a value into the types that JSON has, and refuses the rest by path.
  #
  # JSON.generate alone would silently turn any other object into its `to_s`.
  class Plain
    # Raised by a converter for a value that it knows to be wrong. The message says what to write instead.
    class Refusal < StandardError; end

    # Above the library's own limit, which reports most deep values. This one stops a value that contains itself.
    MAX_DEPTH = 160
    # The library's code for a value that it cannot take, so that `calicogen explain` knows it.
    CODE = 'invalid-value'
    # These say nothing about bytes past ASCII. Under the C locale, `File.read` labels a UTF-8 file US-ASCII.
    UNLABELLED = [Encoding::BINARY, Encoding::US_ASCII].freeze
    private_constant :MAX_DEPTH, :CODE, :UNLABELLED

    # @return [Array<Diagnostic>] one error for each value that was refused
    attr_reader :faults

    # @param converter [#call, nil] given each value of a type that JSON lacks; returns a replacement, or
    #   the same value to have it refused
    def initialize(converter = nil)
      @converter = converter
      @path = []
      @faults = []
    end

    # @return [Object] a copy of the value, with nil wherever there was a fault
    def copy(value)
      case value
      when String then text(value)
      when Hash then map(value)
      when Array then list(value)
      when Integer, true, false, nil then value
      when Float then value.finite? ? value : refuse("#{value} is not a finite number")
      else foreign(value)
      end
    end

    private

    def map(value)
      check_depth
      value.each_with_object({}) do |(key, item), result|
        name = name(key) or next
        @path.push(name)
        refuse('this key is given twice, as a string and as a symbol') if result.key?(name)
        result[name] = copy(item)
        @path.pop
      end
    end

    def list(value)
      check_depth
      Array.new(value.length) do |index|
        @path.push(index)
        copy(value[index]).tap { @path.pop }
      end
    end

    def name(key)
      case key
      when String then text(key)
      when Symbol then text(key.to_s)
      when Numeric, true, false, nil then refuse("the key #{key.inspect} is not a string", 'put it in quotes')
      else refuse("a key of type #{key.class} is not a string")
      end
    end

    def text(value)
      return value if value.ascii_only?

      utf8 = UNLABELLED.include?(value.encoding) ? value.dup.force_encoding('UTF-8') : value.encode('UTF-8')
      utf8.valid_encoding? ? utf8 : refuse('this string is not valid UTF-8')
    rescue EncodingError
      refuse("this string is not valid #{value.encoding}")
    end

    def foreign(value)
      replacement = @converter ? @converter.call(value) : value
      return copy(replacement) unless replacement.equal?(value)

      refuse("a value of type #{value.class} has no form in a manifest", 'write it as a string, in quotes')
    rescue Refusal => e
      refuse(e.message)
    end

    # Raises at once, because following every branch of a cycle could take exponential time.
    def check_depth
      return if @path.length < MAX_DEPTH

      @path = @path.first(3)
      refuse('this value nests too deeply, or contains itself')
      raise InvalidInventory, faults
    end

    def refuse(message, help = nil)
      path = @path.map { |step| step.is_a?(Integer) ? "[#{step}]" : ".#{step}" }.join.delete_prefix('.')
      path = nil if path.empty?
      fields = { 'severity' => 'error', 'code' => CODE, 'layer' => 'input',
                 'message' => message, 'help' => help, 'path' => path }
      text = [path, [message, help].compact.join('; ')].compact.join(': ')
      @faults << Diagnostic.new(fields, "#{text} [#{CODE}]")
      nil
    end
  end
end
