# @summary A Calico release, such as `'3.31'`, `'3.31.2'` or `'v3.31.2'`.
#
# It is a string because YAML reads an unquoted 3.30 as 3.3.
type Calicogen::Version = Pattern[/\Av?\d+\.\d+(\.\d+)?\z/]
