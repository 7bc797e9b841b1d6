"""Tells a block's language, as the ending that its file would have."""

import re
from pathlib import PurePosixPath

_TAGS = {
    ".py": "python py python3 py3 pycon ipython ipython3", ".pyx": "cython pyx", ".c": "c", ".cu": "cuda cu",
    ".cpp": "cpp c++ cxx cc hpp", ".m": "objc objective-c", ".rs": "rust rs", ".go": "go golang",
    ".mlir": "mlir", ".mir": "mir", ".js": "js javascript node cjs jsx", ".mjs": "mjs", ".ts": "ts typescript tsx",
    ".java": "java", ".kt": "kotlin kt", ".scala": "scala", ".swift": "swift", ".zig": "zig", ".jl": "julia jl",
    ".lua": "lua", ".vim": "vim viml", ".rb": "ruby rb", ".php": "php", ".sql": "sql", ".r": "r", ".cs": "cs csharp c#",
    ".f90": "fortran f90", ".s": "asm s", ".td": "tablegen td", ".fir": "firrtl", ".sv": "systemverilog verilog sv",
    ".wat": "wat wasm", ".hlsl": "hlsl", ".glsl": "glsl", ".cl": "opencl", ".sol": "solidity", ".smt2": "smt smt2",
    ".hs": "haskell", ".ml": "ocaml", ".nim": "nim", ".d": "d", ".dart": "dart", ".pl": "perl", ".hlo": "hlo",
    ".toml": "toml", ".json": "json", ".yaml": "yaml yml", ".ini": "ini cfg", ".xml": "xml", ".csv": "csv",
    ".html": "html", ".css": "css", ".proto": "proto protobuf", ".ll": "llvm ll llvm-ir",
}  # fmt: skip
_BY_TAG = {tag: ending for ending, tags in _TAGS.items() for tag in tags.split()}
SETTINGS = {".toml", ".json", ".yaml", ".ini", ".xml", ".csv"}  # never a repro on their own
_KIN = (
    {".c", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".cppm", ".ixx", ".cu", ".hip", ".m", ".mm",
     ".i", ".ii", ".cl", ".hlsl"},
    {".py", ".pyi", ".pyx", ".pxd"},
    {".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".mts"},
    {".ll", ".mlir", ".mir", ".ttir", ".ttgir"},
    {".yaml", ".yml"},
    {".ini", ".cfg", ".toml"},
    {".f90", ".f", ".f95"},
    {".sv", ".v"},
)  # fmt: skip
SOURCES = {*_TAGS, *(ending for kin in _KIN for ending in kin)}
DATA = re.compile(
    r"\.(?:onnx|npy|npz|pt|pth|pb|h5|hdf5|tflite|safetensors|gguf|ckpt|pkl|pickle|bin|dat|csv|tsv|jsonl?|ndjson"
    r"|parquet|arrow|feather"
    r"|ipc|orc|avro|xlsx?|db|sqlite3?|duckdb|png|jpe?g|gif|tiff?|webp|bmp|svg|pdf|wav|mp[34]|ttf|otf|xml|ya?ml|toml"
    r"|txt|zip|gz|tar|nc|shp"
    r"|mlir|mlirbc|vmfb|irpa|bc|ll|wasm|mat|fits|keras|pt2)$",
    re.IGNORECASE,
)
FILE_NAME = re.compile(
    r"(?<![\w./\\:@-])((?:\.?/)?(?:[\w.+-]{1,80}/){0,8}[\w+-][\w.+-]{0,120}\.[A-Za-z][A-Za-z0-9]{0,7})(?![\w(/-]|\.\w)"
)
_LONG_STRING = re.compile(r"(?<=[=(, rf])(\"\"\"|''').*?(?:\1|\Z)", re.DOTALL)  # Python may hold IR or SQL in one

# Lines that only code of that language holds. The language with most of them wins; of equals, the first.
_SIGNS = {
    ending: re.compile(rf"^[ \t]*+(?:{signs})", re.MULTILINE)
    for ending, signs in {
        ".mlir": (
            r"(?:\w+\.)?func(?: private| public)? @|module(?: @\w+| attributes)? ?\{|[#!]\w+ = \S|\"\w+\.\w+\"\("
            r"|%[\w:#, %]{1,80} = \"?[a-z_]+\.[\w.]+|\^bb\d|[a-z_]+\.[a-z_.]+ (?:public |private )?[@%]|return %"
        ),
        ".ll": (
            r"define [^\n]*@|declare [^\n]*@|target (?:triple|datalayout) =|; ModuleID|@[\w.]+ = |%[\w.]+ = [a-z]+ "
            r"|ret (?:void|i\d|ptr|<)|attributes #\d"
        ),
        ".pyx": r"c(?:p?def|import|typedef) \w|from \S+ cimport ",
        ".go": r"package \w+$|func (?:\([^)\n]*\) )?\w+[(\[]|import (?:\(|\")|\w+(?:, \w+)? := ",
        ".rs": (
            r"(?:pub(?:\(\w+\))? )?(?:async |unsafe |const )?fn \w+[(<]|use \w+::|#!?\[\w+|impl[ <]|let mut "
            r"|(?:pub )?trait \w+|\w+!\("
        ),
        ".java": r"(?:public|private) (?:static |final )*(?:class|void) |import (?:static )?\w+\.[\w.*]+;|System\.out",
        ".cpp": (
            r"# ?include ?<\w+>|template ?<|namespace \w* ?\{|using (?:namespace |\w+ =)"
            r"|(?:class|struct) \w+ ?(?::[^\n]*)?\{|(?:constexpr|auto|export|consteval) [^\n]*[;{]"
            r"|[^\n]{0,80}\bstd::\w+[^\n]*[;{]$"
        ),
        ".c": (
            r"# ?(?:include ?[<\"]|define \w|pragma \w)|for ?\((?:int|size_t) |typedef [^\n]*[;{]"
            r"|(?:(?:static|extern|inline|const|unsigned) )*(?:void|int|char|long|short|float|double|bool"
            r"|\w+_t)[ *]+\w+ ?(?:\([^\n]*[;{)}]$|[=;\[])"
        ),
        ".js": (
            r"(?:const|let|var) (?:\w+|\{[^}\n]*\}) = |(?:async )?function\*? ?\w*\(|import [^\n]* from ['\"]"
            r"|console\.log\("
        ),
        ".sql": (
            r"(?:SELECT|CREATE (?:OR|TABLE|VIEW|INDEX|TYPE)|INSERT INTO|PRAGMA|WITH \w+ AS|ALTER TABLE|COPY) "
            r"|(?:select|create table|insert into) [^\n]*;$"
        ),
        ".py": (
            r"import [\w.]+(?: as \w+|(?:, [\w.]+)*)(?:;.*| *#.*)?$|from [\w.]+ import [\w(*]|(?:async )?def \w+[(\[]"
            r"|class \w+(?:[(\[][^\n]*)?:(?: \.\.\.| pass)?$|print\([^\n]*\)$|@[\w.]+(?:\(|$)"
            r"|(?:for \w[^\n]* in|with) [^\n]*[)\]\w]:$(?=\n[ \t]+\S)|[\w, ]{1,40} = [\w.]+\([^\n;]*(?<!\{)$"
            r"|reveal_type\("
        ),
        ".r": r"library\(\w+\)|[\w.]+ <- \S",
        ".hlo": r"HloModule \w|ENTRY [\w%.]+ [{(]",
        ".fir": r"FIRRTL version|circuit \w+ ?:",
    }.items()
}


def ending_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def are_kin(one: str, other: str) -> bool:
    return one == other or any(one in kin and other in kin for kin in _KIN)


def looks_like(text: str) -> str | None:
    start = "\n".join(line.rstrip() for line in _LONG_STRING.sub("", text[:4000]).split("\n"))
    counts = {ending: len(signs.findall(start)) for ending, signs in _SIGNS.items()}
    ending = max(counts, key=lambda ending: counts[ending])
    if (ending, counts[".cpp"] > 0) == (".c", True) or (ending, counts[".pyx"] > 0) == (".py", True):
        return ".cpp" if ending == ".c" else ".pyx"
    return ending if counts[ending] else None


def starts_code(line: str) -> bool:
    return any(signs.match(line.rstrip()) for signs in _SIGNS.values())


def language_of(text: str, tag: str) -> str | None:
    """People tag MLIR as `llvm` or `cpp`, and Cython as `python`, for the colours."""
    tagged, seen = _BY_TAG.get(tag), looks_like(text)
    if tagged and seen not in (".mlir", ".ll", ".pyx"):
        return tagged
    return tagged if tagged == ".mir" else seen
