# frozen_string_literal: true

# `gem` is the calicogen gem's `lib`: a link in the checkout and a copy in the packaged module, because
# neither Puppet Server nor a vendor's agent sees the system's gems.
require_relative 'gem/calicogen' unless defined?(Calicogen::Client)
