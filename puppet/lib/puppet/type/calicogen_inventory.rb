# frozen_string_literal: true

require_relative '../../puppet_x/calicogen/type'

Puppet::Type.newtype(:calicogen_inventory) do
  @doc = <<-DOC
    @summary Keeps a cluster's Calico resources as an inventory describes them.

    Everything is checked before the first write. A change names the objects and fields, also under `--noop`,
    which writes nothing. An unreachable cluster fails the resource.

    @example
      calicogen_inventory { 'shop':
        inventory  => { 'network_sets' => { 'shop/partners' => { 'nets' => ['198.51.100.0/24'] } } },
        kubeconfig => '/etc/kubernetes/admin.conf',
        prune      => true,
      }
  DOC

  include PuppetX::Calicogen::Type

  newproperty(:ensure, parent: PuppetX::Calicogen::Convergence) do
    desc '`absent` removes what this resource applied, but never a CRD, a Namespace or the Installation.'
    newvalues(:present, :absent)
    defaultto :present
  end

  newparam(:name, namevar: true) do
    desc "Who owns the objects. It becomes a label's value, and replaces the inventory's `name`."
  end

  newparam(:inventory) do
    desc 'A hash, YAML text, or a list of inventories and manifests. Any part may be Sensitive or Deferred.'
    sensitive true
  end

  newparam(:kubeconfig, parent: Puppet::Parameter::Path) do
    desc "The kubeconfig file. Without it: `$KUBECONFIG`, `~/.kube/config`, then the pod's service account."
  end

  newparam(:context) do
    desc "The kubeconfig's context, if not its current one."
  end

  newparam(:prune, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc 'Whether to remove what this resource applied before and no longer holds.'
    defaultto false
  end

  newparam(:wait, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc 'Whether to wait until Calico is ready, in every run.'
    defaultto false
  end

  newparam(:backup, parent: Puppet::Parameter::Path) do
    desc <<-DESC
      A file on the node. Before its first write, a run saves there what `calicogen rollback` needs to undo it. A run
      that changes nothing leaves the file alone.
    DESC
  end

  newparam(:atomic, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc 'Whether a run undoes itself when a write or `wait` fails. An upgrade of Calico is never undone.'
    defaultto false
  end

  newparam(:timeout, parent: PuppetX::Calicogen::Type::Seconds) do
    desc 'The limit on each wait, in seconds. The default is 300.'
  end

  newparam(:allow) do
    desc 'The guards to lift, such as `encapsulation`.'
  end

  newparam(:ignore) do
    desc 'Codes of the rules to switch off.'
  end

  newparam(:install) do
    desc "Also installs or upgrades Calico itself in this way, to the inventory's `version`."
    newvalues(:operator, :manifest)
  end

  newparam(:source) do
    desc "With `install`: a mirror's URL, or a folder, in place of the release's URL."
  end

  newparam(:sha256) do
    desc 'With `install`: the digest of the main manifest, or a hash from file name to digest.'
  end

  newparam(:wait_for_node) do
    desc 'With `install`: a node that must be registered before anything is written.'
  end

  newparam(:class_parameters) do
    desc <<-DESC
      With `install`: the parameters of `calicogen::install` by their names. They describe the Installation that
      `inventory` is merged over, and the version.
    DESC
  end

  newparam(:show_diff, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc "Whether to log a diff when Puppet's own `show_diff` is on. Anything Sensitive withholds it."
    defaultto true
  end

  newparam(:binary, parent: Puppet::Parameter::Path) do
    desc "A calicogen binary to run, in place of the module's own."
  end

  validate do
    absent = self[:ensure] == :absent
    raise ArgumentError, 'inventory is required' if self[:inventory].nil? && !absent
    raise ArgumentError, 'calicogen never removes Calico itself: leave out `install`' if absent && self[:install]

    stray = %i[source sha256 wait_for_node class_parameters].find { |name| self[name] }
    raise ArgumentError, "#{stray} has no effect without `install`" if stray && !self[:install]
  end

  autorequire(:file) do
    folders = [self[:backup]].grep(String).map { |path| File.dirname(path) }
    [self[:kubeconfig], self[:binary], self[:source], *folders].grep(String)
  end
end
