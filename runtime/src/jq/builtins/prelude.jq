# The built-ins that are written in jq. One definition a line, each below those that it calls.
# Names that start with two underscores are hidden from authors.

# Control
def error: __raise as $never | .;
def error(message): message | error;
def select(condition): if condition then . else empty end;
def map(f): [.[] | f];
def range($end): range(0; $end; 1);
def range($start; $end): range($start; $end; 1);
def recurse: ..;
def recurse(f): def down: ., (f | down); down;
def recurse(f; condition): recurse(f | select(condition));
def repeat(f): def again: f, again; again;
def while(condition; f): def again: if condition then ., (f | again) else empty end; again;
def until(condition; f): def again: if condition then . else f | again end; again;
def isempty(f): first((f | false), true);
def first: .[0];
def last: .[-1];
def last(f): __last(f);
def nth($index): .[$index];
def nth($index; f): if $index < 0 then __fail("nth takes no negative index") else first(skip($index; f)) end;
def any(f; condition): first((f | if condition then true else empty end), false);
def all(f; condition): first((f | if condition then empty else false end), true);
def any(condition): any(.[]; condition);
def all(condition): all(.[]; condition);
def any: any(.[]; .);
def all: all(.[]; .);

# Types
def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(. >= []);
def scalars: select(. < []);
def isfinite: type == "number" and (isinfinite | not);
def finites: select(isfinite);
def normals: numbers | select(isnormal);
def toboolean: if . == true or . == "true" then true elif . == false or . == "false" then false else __fail("cannot use \(tojson) as a boolean") end;
def have_literal_numbers: true;
def have_decnum: true;

# Paths
def getpath($path): reduce $path[] as $key (.; .[$key]);
def paths: skip(1; path(..));
def paths(condition): path(.[]? | .. | select(condition));
def leaf_paths: paths(scalars);
def del(f): delpaths([path(f)]);
def __modify(targets; f): __update([path(targets)]; f);
# Inner paths go first, while they still exist.
def __replace(targets; $new): __update([path(targets) as $path | select($path == [] or (getpath($path[:-1]) | has($path[-1]) or .[$path[-1]] != null)) | $path] | sort | reverse; $new);
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));
def map_values(f): .[] |= f;
def walk(f): def up: if type == "object" then map_values(up) elif type == "array" then map(up) end | f; up;
def tostream: def at($path): [keys_unsorted?[]] as $keys | if $keys == [] then [$path, .] else ($keys[] as $key | .[$key] | at($path + [$key])), [$path + $keys[-1:]] end; at([]);
def fromstream(events): foreach events as $event ([null, false]; if .[1] then [null, false] end | if $event | length == 2 then [(.[0] | setpath($event[0]; $event[1])), $event[0] == []] else [.[0], ($event[0] | length == 1)] end; select(.[1])[0]);
def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];

# Arrays and objects
def keys: keys_unsorted | sort;
def in(container): . as $key | container | has($key);
def inside(whole): . as $part | whole | contains($part);
def add(f): [f] | add;
def min_by(f): __last(__min_by_or_empty(f));
def max_by(f): __last(__max_by_or_empty(f));
def min: min_by(.);
def max: max_by(.);
def unique_by(f): group_by(f) | map(.[0]);
def unique: unique_by(.);
def flatten($depth): def flat($left): .[] | if type == "array" and $left != 0 then flat($left - 1) end; if $depth < 0 then __fail("flatten takes no negative depth") else [flat($depth)] end;
def flatten: flatten(infinite);
def from_entries: map([.key // .Key // .name // .Name, if has("value") then .value else .Value end]) | __from_pairs;
def with_entries(f): to_entries | map(f) | from_entries;
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations: reduce .[] as $choices ([]; . + ($choices[] | [.]));
def combinations($count): [range($count) as $each | .] | combinations;
def indices($part): if type == "array" then .[if $part | type == "array" then $part else [$part] end] elif type == "string" then __offsets($part) else .[$part] end;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def IN(f; candidates): any(f; IN(candidates));
def INDEX(rows; key): [rows | (key | tostring) as $key | [$key, .]] | __from_pairs;
def INDEX(key): INDEX(.[]; key);
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; key): [JOIN($index; .[]; key)];
def JOIN($index; rows; key; f): JOIN($index; rows; key) | f;

# Numbers
def abs: if . < 0 then -. end;
def nearbyint: rint;
def gamma: lgamma;
def lgamma_r: [lgamma, if tgamma < 0 then -1 else 1 end];
def logb: if . == 0 then -infinite else frexp[1] - 1 end;
def significand: frexp[0] * 2;
def pow10: exp10;
def drem($x; $y): remainder($x; $y);
def nexttoward($x; $y): nextafter($x; $y);
def scalb($x; $exponent): $x * pow(2; $exponent);
def __order: if fabs > 10000 then __fail("the order of a Bessel function is at most 10000") end;
def jn($order; $x): __jn($order | __order; $x);
def yn($order; $x): __yn($order | __order; $x);

# Regular expressions
def __pattern: if type == "array" then . else [.] end;
def __named: [.captures[] | select(.name) | [.name, .string]] | __from_pairs;
def test($regex): ($regex | __pattern) as [$pattern, $flags] | test($pattern; $flags);
def match($regex; $flags): __matches($regex; $flags)[];
def match($regex): ($regex | __pattern) as [$pattern, $flags] | match($pattern; $flags);
def capture($regex; $flags): match($regex; $flags) | __named;
def capture($regex): match($regex) | __named;
def scan($regex; $flags): match($regex; "g" + $flags) | if .captures == [] then .string else .captures | map(.string) end;
def scan($regex): scan($regex; null);
def split($regex; $flags): __between($regex; "g" + $flags);
def splits($regex; $flags): split($regex; $flags)[];
def splits($regex): splits($regex; null);
def sub($regex; f; $flags): [match($regex; $flags) | __named | [f]] as $new | __between($regex; $flags) as $kept | (range($new | map(length) | max // 0) as $choice | [range($kept | length) as $place | $kept[$place], $new[$place][$choice]] | add) // .;
def sub($regex; f): sub($regex; f; null);
def gsub($regex; f; $flags): sub($regex; f; "g" + $flags);
def gsub($regex; f): sub($regex; f; "g");

# Dates
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def todate: todateiso8601;
def fromdate: fromdateiso8601;
def localtime: gmtime;
def strflocaltime($format): strftime($format);

# Text
def trimstr($affix): ltrimstr($affix) | rtrimstr($affix);
def __swap($old; $new): split($old) | join($new);
def __row(quote; $separator): if type != "array" then __fail("a row must be an array, not \(type)") end | map(if type == "string" then quote end) | join($separator);
def @text: tostring;
def @json: tojson;
def @csv: __row("\"" + __swap("\""; "\"\"") + "\""; ",");
def @tsv: __row(__swap("\\"; "\\\\") | __swap("\t"; "\\t") | __swap("\n"; "\\n") | __swap("\r"; "\\r"); "\t");
def @sh: if type != "array" then [.] end | map(if type == "string" then "'" + __swap("'"; "'\\''") + "'" elif . == null then "null" end) | join(" ");
def @html: tostring | __swap("&"; "&amp;") | __swap("<"; "&lt;") | __swap(">"; "&gt;") | __swap("'"; "&apos;") | __swap("\""; "&quot;");
def @uri: tostring | __encode_uri;
def @urid: tostring | __decode_uri;
def @base64: tostring | __encode_base64;
def @base64d: tostring | __decode_base64;
def format($name): if $name == "text" then @text elif $name == "json" then @json elif $name == "csv" then @csv elif $name == "tsv" then @tsv elif $name == "sh" then @sh elif $name == "html" then @html elif $name == "uri" then @uri elif $name == "urid" then @urid elif $name == "base64" then @base64 elif $name == "base64d" then @base64d else __fail("\($name) is not a format") end;
