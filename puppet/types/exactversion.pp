# @summary A Calico version with its patch number, such as `'3.31.2'` or `'v3.31.2'`.
type Calicogen::ExactVersion = Pattern[/\Av?\d+\.\d+\.\d+\z/]
