# frozen_string_literal: true

require_relative '../../../puppet_x/calicogen/provider'

Puppet::Type.type(:calicogen_crds).provide(:cli) do
  desc 'Runs the calicogen binary that the module carries.'

  include PuppetX::Calicogen::Provider

  def plan
    @plan ||= run(dry_run: true).tap do |result|
      resource.send(resource[:loglevel], "\n#{result['diff']}") if Puppet[:show_diff] && !result['diff'].empty?
    end
  end

  def converge
    run(dry_run: false)
  end

  private

  def run(dry_run:)
    fields = parameters(:crds, :target, :create_only, :allow, :offline, :source, :kubeconfig, :context, :timeout)
    calicogen('crds_apply', fields.merge('dry_run' => dry_run))
  end
end
