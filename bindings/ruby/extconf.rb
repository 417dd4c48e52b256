# frozen_string_literal: true

# Compiles the binary and the extension in a clone of the repository, and puts them where the packaged gem has them.
# `bundle config set build.calicogen --debug` builds without optimisation.

require 'fileutils'
require 'tmpdir'
require_relative 'lib/calicogen/cli'
require_relative 'lib/calicogen/native'

PROFILE = ARGV.include?('--debug') ? 'debug' : 'release'

def build(package, artifact, destination, target)
  cargo = ['cargo', 'build', '--locked', '--package', package, '--target-dir', target]
  cargo << '--release' if PROFILE == 'release'
  built = system({ 'RUBY' => RbConfig.ruby }, *cargo, chdir: __dir__)
  abort "calicogen is compiled here, which needs Rust's `cargo` in PATH. The packaged gem needs nothing." if built.nil?
  abort "#{package} did not compile. It needs Rust 1.95, a C compiler, libclang and Ruby's headers." unless built

  FileUtils.mkdir_p(File.dirname(destination))
  FileUtils.install(File.join(target, PROFILE, artifact), destination, mode: 0o755)
end

Dir.mktmpdir('calicogen') do |scratch|
  target = ENV.fetch('CARGO_TARGET_DIR', scratch)
  # Any other Ruby runs the binary.
  if RUBY_ENGINE == 'ruby' && RUBY_PLATFORM.include?('linux')
    build('calicogen-ruby', 'libcalicogen_native.so', Calicogen::Native::PATH, target)
  end
  build('calicogen-cli', 'calicogen', Calicogen::Cli::BUNDLED, target)
end

# RubyGems runs make next, which has nothing left to do.
File.write('Makefile', "all install clean:\n")
