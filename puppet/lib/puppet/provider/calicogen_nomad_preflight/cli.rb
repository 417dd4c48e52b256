# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_nomad_preflight).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  private

  def operation
    'nomad_host'
  end

  def fields
    parameters(:spec, :host).merge('inspect' => true)
  end
end
