"""Conversion to dates and times. Moments are in UTC, and are never rounded."""

from ractgraph.loading.examine.conversion import Conversion

_DAY = r"(?:[1-9]\d{3,5}|0[1-9]\d\d|00[1-9]\d|000[1-9])[-/]\d\d?[-/]\d\d?(?: \(BC\))?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?)"
_FOUR_DIGIT_YEARS = ("0001-01-01", "9999-12-31 23:59:59.999999")
_MYSQL_TIMESTAMPS = ("1970-01-01 00:00:01", "2038-01-19 03:14:07.999999")
_NANOSECONDS = ("1677-09-22", "2262-04-11 23:47:16")
_POSTGRES_MOMENTS = ("4714-11-24 (BC)", "294247-01-01")


class ToMoment(Conversion):
    def _date(self) -> None:
        if self._type != "DATE":
            self._moment()
            self._test("cast", "has a time of day", f"{self._p} <> CAST({self._p} AS DATE)")
            self.value = f"CAST({self._p} AS DATE)"
        self._limit()

    def _timestamp(self) -> None:
        if self.dialect == "duckdb" and self.to.scale == 9:
            return self._nanoseconds()
        self._moment()
        if 0 <= self.to.scale < 6 and self._type != "DATE":
            rest = f"epoch_us({self._p}) % {10 ** (6 - int(self.to.scale))}"
            self._test("cast", "a finer time than {} keeps", f"{rest} <> 0")
        return self._limit()

    def _nanoseconds(self) -> None:
        self._moment(places=9)
        self._in_range("{} BETWEEN '{}' AND '{}'".format(self._p, *_NANOSECONDS))
        rest = rf"regexp_extract({self._t}, '\.\d{{6}}(\d{{1,3}})', 1)"
        self.value = f"make_timestamp_ns(epoch_ns({self._p}) + CAST(rpad({rest}, 3, '0') AS INT))"

    def _moment(self, places: int = 6) -> None:
        """As a timestamp in UTC."""
        x, t = self._x, self._t
        if self._type == "TIMESTAMP WITH TIME ZONE":  # many times quicker than the cast
            self.parsed = f"coalesce(make_timestamp(epoch_us({x})), CAST({x} AS TIMESTAMP))"
        elif self._type in ("DATE", "TIMESTAMP_S", "TIMESTAMP_MS"):
            self.parsed = f"TRY_CAST({x} AS TIMESTAMP)"
            self._in_range(f"{self._p} IS NOT NULL")
        elif self._type != "TIMESTAMP":
            zoned = f"TRY_CAST(regexp_replace({t}, ' ([+-])', '\\1') AS TIMESTAMPTZ)"
            self._parse(
                f"""CASE WHEN regexp_full_match({t}, '{_DAY}(?:[T ]{_CLOCK})?|-?infinity')
                THEN TRY_CAST({t} AS TIMESTAMP)
                WHEN regexp_full_match({t}, '{_DAY}[T ]{_CLOCK}(?: ?{_OFFSET}| UTC)')
                THEN make_timestamp(epoch_us({zoned})) END""",
                "a date of the calendar, written as 2024-02-29 or 2024-02-29 13:45:00",
            )
            self._no_finer(places)

    def _no_finer(self, places: float) -> None:
        finer = rf"regexp_matches({self._t}, '\.\d{{{places:.0f}}}0*[1-9]')"
        self._test("cast", "a finer time than {} keeps", finer)

    def _limit(self) -> None:
        low, high = _POSTGRES_MOMENTS if self.dialect == "postgres" else _FOUR_DIGIT_YEARS
        if self.dialect == "mysql" and self.field.is_a("timestamp"):
            low, high = _MYSQL_TIMESTAMPS
        endless = f" OR isinf({self._p})" * (self.dialect == "postgres")
        if self.dialect != "duckdb":
            self._in_range(f"{self._p} BETWEEN '{low}' AND '{high}'{endless}")

    def _time(self) -> None:
        t, p = self._t, self._p
        form, store = _CLOCK + r"(?:Z|[+-]00(?::?00)?)?", "TIME"
        if self.dialect == "mysql":  # where it is a duration
            form, store = r"-?\d?\d?" + _CLOCK, "INTERVAL"
        elif self.to.zoned and self.dialect != "sqlite":
            form, store = f"{_CLOCK}{_OFFSET}?", "TIMETZ"
        cast = f"TRY_CAST({t} AS {store})"
        self._parse(f"CASE WHEN regexp_full_match({t}, '{form}') THEN {cast} END", "a time")
        self._no_finer(min(self.to.scale, 6))
        if self.dialect == "mysql":
            self._in_range(f"abs(epoch({p})) < {839 * 3600}")
