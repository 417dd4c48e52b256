# frozen_string_literal: true

require_relative '../../puppet_x/calicogen/type'

Puppet::Type.newtype(:calicogen_crds) do
  @doc = <<-DOC
    @summary Puts a bundle of CRDs on a cluster, and waits until they are established.

    It applies server-side, takes CRDs over from Helm, and never deletes one. An upgrade that would lose data fails
    the resource before anything is written, also under `--noop`.

    @example
      calicogen_crds { '/etc/kubernetes/crds/crds.yml':
        target      => 'bootstrap',
        create_only => true,
        kubeconfig  => '/etc/kubernetes/admin.conf',
      }
  DOC

  include PuppetX::Calicogen::Type

  newproperty(:ensure, parent: PuppetX::Calicogen::Convergence) do
    desc 'There is no `absent`: deleting a CRD deletes all its objects.'
    newvalues(:present)
    defaultto :present
  end

  newparam(:name, namevar: true) do
    desc 'Any name. It is the default of `crds`.'
  end

  newparam(:crds) do
    desc <<-DESC
      On the node: a bundle spec with its lock beside it, a file or folder of CRDs, a URL, or `calico:VERSION`.
      Or a list of those.
    DESC
    defaultto { resource[:name] }
    validate do |value|
      # An item that is still Sensitive or Deferred is left to calicogen.
      relative = Array(value).grep(String).find do |input|
        !Puppet::Util.absolute_path?(input) && !input.match?(%r{\A(\w+://|calico:)})
      end
      shown = resource.secret?(:crds) ? '[redacted]' : relative
      raise ArgumentError, "'#{shown}' is neither an absolute path, a URL nor `calico:VERSION`" if relative
    end
    munge { |value| Array(value) }
  end

  newparam(:target) do
    desc "The spec's target. The default is `all`."
  end

  newparam(:create_only, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc 'Whether to leave existing CRDs alone, as when Flux takes them over after the bootstrap.'
    defaultto false
  end

  newparam(:allow) do
    desc 'The guards to lift. The only one is `data-loss`.'
  end

  newparam(:offline, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc "Whether to use only the node's cache and files."
    defaultto false
  end

  newparam(:source) do
    desc "A mirror's URL, or a folder, that has Calico's release files."
  end

  newparam(:kubeconfig, parent: Puppet::Parameter::Path) do
    desc "The kubeconfig file. Without it: `$KUBECONFIG`, `~/.kube/config`, then the pod's service account."
  end

  newparam(:context) do
    desc "The kubeconfig's context, if not its current one."
  end

  newparam(:timeout, parent: PuppetX::Calicogen::Type::Seconds) do
    desc 'The limit on each wait, in seconds. The default is 300.'
  end

  newparam(:show_diff, boolean: true, parent: Puppet::Parameter::Boolean) do
    desc "Whether to log a diff when Puppet's own `show_diff` is on."
    defaultto true
  end

  newparam(:binary, parent: Puppet::Parameter::Path) do
    desc "A calicogen binary to run, in place of the module's own."
  end

  # A spec needs its lock too, and often comes with its whole folder.
  autorequire(:file) do
    inputs = Array(self[:crds]).grep(String).flat_map { |input| [input, "#{input}.lock", File.dirname(input)] }
    [*inputs, self[:kubeconfig], self[:binary], self[:source]].grep(String)
  end
end
