# frozen_string_literal: true

require 'tmpdir'
require_relative 'spec_helper'

RSpec.describe Calicogen::Cli do
  around do |example|
    Dir.mktmpdir('with spaces; and $signs') do |folder|
      @binary = File.join(folder, 'calicogen')
      example.run
    end
  end

  def script(body)
    File.write(@binary, "#!/bin/sh\n#{body}\n", perm: 0o755)
  end

  def ask(fields = {})
    Calicogen::Client.for(:cli) { @binary }.call('version', fields)
  end

  it 'is not confused by a class of the program that is called Extension' do
    program = 'class Extension; end; require "calicogen"; print Calicogen.to_yaml("api_server: true")'
    expect(IO.popen({ 'CALICOGEN_BACKEND' => nil }, [RbConfig.ruby, '-e', program], &:read)).to include('APIServer')
  end

  it 'runs a binary whose path a shell would split' do
    File.symlink(described_class.default_binary, @binary)
    expect(ask.result).to include(Calicogen::VERSION)
  end

  it 'says how to provide a missing binary' do
    expect { ask }.to raise_error(Calicogen::Error, /cannot run .*CALICOGEN_BIN/)
  end

  it 'reports the exit status of a binary that ends without reading' do
    script('exit 3')
    expect { ask('padding' => 'x' * 1_000_000) }.to raise_error(Calicogen::Error, /exit 3/)
  end

  it 'does not quote an answer that is not JSON' do
    script('cat >/dev/null; echo hunter2')
    expect { ask }.to raise_error(Calicogen::Error) do |error|
      expect(error.full_message).to include('JSON')
      expect(error.full_message).not_to include('hunter2')
    end
  end

  it 'ends the binary when the caller is interrupted' do
    script(%(cat >/dev/null; kill -USR1 #{Process.pid}; exec sleep 60))
    expect { ask }.to raise_error(SignalException)
    expect(Process.last_status.termsig).to eq(Signal.list['TERM'])
  end

  it 'keeps what a run wrote before it stopped' do
    answer = { protocol: 1, result: { changed: true }, diagnostics: [], messages: [], error: 'the cluster is gone' }
    script("cat >/dev/null; echo '#{answer.to_json}'")
    expect { ask }.to raise_error(Calicogen::Error, 'the cluster is gone') do |error|
      expect(error.result).to eq('changed' => true)
    end
  end

  it 'refuses another protocol' do
    script(%(cat >/dev/null; echo '{"protocol": 2}'))
    expect { ask }.to raise_error(Calicogen::Error, /protocol 1/)
  end
end
