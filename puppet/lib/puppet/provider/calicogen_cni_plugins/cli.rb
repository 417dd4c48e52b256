# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_cni_plugins).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  def plan
    @plan ||= run(dry_run: true)
  end

  def converge
    run(dry_run: false)
  end

  private

  def run(dry_run:)
    calicogen('nomad_plugins', { 'plugins' => resource[:release], 'dest' => resource[:path], 'dry_run' => dry_run })
  end
end
