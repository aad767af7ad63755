"""The names that a filter may use, and what to use in place of some that it may not."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MODULES = words("""
    base64 collections datetime decimal difflib functools hashlib html ipaddress itertools json
    math operator re statistics textwrap unicodedata yaml
""")

BUILTINS = words("""
    abs all any bin bool bytes callable chr dict divmod enumerate filter float format frozenset
    hex int isinstance iter len list map max min next oct ord pow range repr reversed round set
    slice sorted str sum tuple type zip
    ArithmeticError AssertionError AttributeError Exception IndexError KeyError LookupError
    OverflowError RuntimeError StopIteration TypeError UnicodeDecodeError UnicodeEncodeError
    UnicodeError ValueError ZeroDivisionError
""")

FORBIDDEN_NAMES = words("eval exec globals locals open")

# A member is allowed by its name, on any value.
MEMBERS_BY_OWNER = {
    "str, bytes, numbers": """
        capitalize casefold center count decode encode endswith expandtabs find fromhex hex index
        isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable
        isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix
        removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines
        startswith strip swapcase title translate upper zfill
        as_integer_ratio bit_count bit_length from_bytes is_integer to_bytes""",
    "containers": """
        add append clear copy count difference difference_update discard extend fromkeys get index
        insert intersection intersection_update isdisjoint issubset issuperset items keys pop
        popitem push remove reverse setdefault sort symmetric_difference union update values""",
    "exceptions": "args colno lineno msg",
    "json, yaml": "JSONDecodeError YAMLError dumps loads safe_dump safe_load",
    "re": """
        A ASCII DOTALL I IGNORECASE M MULTILINE S U UNICODE VERBOSE X compile end error escape
        expand findall finditer fullmatch group groupdict groups lastgroup lastindex match pattern
        search span start sub subn""",
    "math": """
        acos asin atan atan2 cbrt ceil comb copysign cos degrees dist e exp fabs factorial floor
        fmod fsum gcd hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log1p log2 modf
        nan perm pi pow prod radians remainder sin sqrt tan tanh tau trunc""",
    "statistics": """
        StatisticsError correlation covariance fmean geometric_mean harmonic_mean intercept
        linear_regression mean median median_high median_low mode multimode pstdev pvariance
        quantiles slope stdev variance""",
    "datetime": """
        UTC astimezone combine date datetime day days fromisocalendar fromisoformat fromordinal
        fromtimestamp hour isocalendar isoformat isoweekday max microsecond microseconds min
        minute month now second seconds strftime strptime time timedelta timestamp timezone today
        toordinal total_seconds tzinfo tzname utc utcfromtimestamp utcnow utcoffset week weekday
        year""",
    "decimal": """
        Decimal InvalidOperation ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN
        ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP copy_abs copy_sign is_finite is_infinite is_nan
        is_zero ln normalize quantize to_eng_string to_integral_value""",
    "collections": """
        ChainMap Counter OrderedDict appendleft defaultdict deque elements extendleft most_common
        move_to_end namedtuple popleft rotate subtract total""",
    "itertools": """
        accumulate chain combinations combinations_with_replacement compress cycle dropwhile
        filterfalse from_iterable groupby islice pairwise permutations product repeat starmap
        takewhile tee zip_longest""",
    "functools": "cmp_to_key partial reduce wraps",
    "operator": """
        abs contains eq floordiv ge getitem gt itemgetter le lt methodcaller mod mul ne neg not_
        pos truediv""",
    "textwrap, html": "dedent fill indent shorten unescape wrap",
    "base64": """
        b16decode b16encode b32decode b32encode b64decode b64encode urlsafe_b64decode
        urlsafe_b64encode""",
    "hashlib": """
        blake2b blake2s digest hexdigest md5 new sha1 sha224 sha256 sha384 sha3_256 sha3_512
        sha512""",
    "ipaddress": """
        AddressValueError IPv4Address IPv4Network IPv6Address IPv6Network address_exclude
        broadcast_address collapse_addresses compressed exploded get_mixed_type_key hostmask hosts
        ip ip_address ip_interface ip_network ipv4_mapped ipv6_mapped is_global is_link_local
        is_loopback is_multicast is_private is_reserved is_site_local is_unspecified max_prefixlen
        netmask network network_address num_addresses overlaps packed prefixlen reverse_pointer
        scope_id sixtofour subnet_of subnets summarize_address_range supernet supernet_of teredo
        v4_int_to_packed v6_int_to_packed version with_hostmask with_netmask with_prefixlen""",
    "unicodedata": """
        bidirectional category combining decimal digit east_asian_width lookup mirrored name
        numeric""",
    "difflib": """
        SequenceMatcher a b context_diff get_close_matches get_matching_blocks get_opcodes ndiff
        quick_ratio ratio real_quick_ratio size unified_diff""",
}
MEMBERS = words(" ".join(MEMBERS_BY_OWNER.values()))

CODECS = words("""
    ascii cp1250 cp1251 cp1252 cp437 idna iso8859_15 latin_1 mac_roman punycode
    raw_unicode_escape unicode_escape utf_16 utf_16_be utf_16_le utf_32 utf_32_be utf_32_le
    utf_8_sig
""")

# What Python would import on first use of a name. A running filter can open no file.
LATE_IMPORTS = {
    "most_common": ["heapq"],
    "statistics": ["heapq"],
    "strptime": ["_strptime"],
    "datetime": ["time"],
    "re": ["unicodedata"],
    **dict.fromkeys(["encode", "decode", "bytes"],
                    ["unicodedata", *(f"encodings.{codec}" for codec in CODECS)]),
}

INSTEAD = {
    "open": "the file's contents are already in `data`",
    "print": "return the text instead",
    "eval": "use json.loads to parse text",
    "getattr": "write the member's name after a dot",
    "hasattr": "use isinstance, or `key in value`",
    "format": "use an f-string",
    "format_map": "use an f-string",
    "load": "use json.loads or yaml.safe_load",
    "dump": "use json.dumps or yaml.safe_dump",
    "attrgetter": "use a lambda",
    "lru_cache": "keep results in a dict",
    "cache": "keep results in a dict",
    "csv": "a CSV file is already a list of dicts in `data`",
    "ClassDef": "use a dict or collections.namedtuple",
    "Global": "use a variable of filter_item, with nonlocal",
    "Match": "use if and elif",
    "With": "use try and finally",
}
