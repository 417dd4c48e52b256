# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_inventory).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  # A run that timed out has written everything, so the next finds no change and must still not pass early.
  def when_in_sync
    converge if resource.wait? && !resource.noop?
  end

  private

  def operation
    resource[:install] ? 'install' : 'apply'
  end

  def fields
    common = parameters(:name, :kubeconfig, :context, :timeout, :allow, :ignore, :prune, :wait, :backup, :atomic)
             .merge('inventory' => resource.as_given(:inventory) || {})
    return common.merge('absent' => resource[:ensure] == :absent) unless resource[:install]

    common.merge(parameters(:source, :sha256, :wait_for_node, :class_parameters), 'mode' => resource[:install].to_s)
  end
end
