# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_nomad_networks).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  def plan
    @plan ||= calicogen('nomad_up', parameters(:spec, :host).merge('dry_run' => true))
  end

  def converge
    calicogen('nomad_up', parameters(:spec, :host))
  end
end
