# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_inventory).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  def plan
    @plan ||= run(dry_run: true).tap do |result|
      result['changed'] ? show_diff(result['diff']) : wait_until_ready
    end
  end

  def converge
    run(dry_run: false)
  end

  private

  # A run that timed out has written everything, so the next finds no change and must still not pass early.
  def wait_until_ready
    converge if resource.wait? && !resource.noop?
  end

  def show_diff(diff)
    resource.send(resource[:loglevel], "\n#{diff}") if Puppet[:show_diff] && resource.show_diff?
  end

  def run(dry_run:)
    fields = parameters(:name, :kubeconfig, :context, :timeout, :allow, :ignore, :prune, :wait)
    fields.update('inventory' => resource[:inventory] || {}, 'dry_run' => dry_run)
    return calicogen('apply', fields.merge('absent' => resource[:ensure] == :absent)) unless resource[:install]

    calicogen('install', fields.merge(parameters(:source, :sha256, :wait_for_node), 'mode' => resource[:install].to_s))
  end
end
