# @summary One finding, with the fields that `calicogen validate -o json` prints.
type Calicogen::Diagnostic = Struct[{
    'severity' => Enum['error', 'warning'],
    'code'     => String,
    'layer'    => String,
    'message'  => String,
    'help'     => Optional[String],
    'resource' => Optional[String],
    'path'     => Optional[String],
    'file'     => Optional[String],
    'line'     => Optional[Integer],
    'column'   => Optional[Integer],
}]
