# frozen_string_literal: true

# For Bundler's `git:`, which looks no deeper than this folder for a gemspec.
Gem::Specification.load(File.join(__dir__, 'ruby/calicogen.gemspec')).dup.tap do |spec|
  in_ruby = ->(paths) { paths.map { |path| "ruby/#{path}" } }
  spec.files = in_ruby.call(spec.files)
  spec.extensions = in_ruby.call(spec.extensions)
  spec.require_paths = ['ruby/lib']
end
