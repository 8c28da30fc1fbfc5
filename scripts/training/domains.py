"""Which data are about the same things, and so are left out of training together."""

FAMILIES = ("health", "erp", "forums", "crm", "sanctions", "oil", "ads")

MOST_COMPLETE = ("erp", "oil", "ads")
_COMPLETENESS = dict.fromkeys(FAMILIES, 0.7) | dict.fromkeys(MOST_COMPLETE, 0.9)

# The beginnings of the names of a domain's scenarios, SQL dumps, worlds and published schemas,
# besides the domain's own name.
DOMAINS = {
    "retail": ("oc3-fo", "imdb-sakila", "co_oracle", "sakila", "pagila", "iowa_liquor"),
    "documents": ("purchase-orders",),
    "health": ("cms-omop", "cprd", "mimic", "omop", "cptac", "htan", "tcga", "pancancer", "idc"),
    "erp": ("factory", "adventureworks"),
    "forums": ("hacker_news",),
    "crm": ("helpdesk",),
    "sanctions": (),
    "oil": (),
    "ads": ("google_ads", "ga4"),
}


def domain_of(origin: str) -> str | None:
    """`mimic3_pg` and `world:health/medical_claims` are both of `health`."""
    name = origin.removeprefix("world:")
    return next((d for d, starts in DOMAINS.items() if name.startswith((d, *starts))), None)


def family_of(origin: str) -> str:
    """Real scenarios weigh by their folder, as in `erp/sap_sales-cortex`, or else their domain."""
    return origin.partition("/")[0] if "/" in origin else domain_of(origin) or origin


def completeness(origin: str) -> float:
    """The share of a real scenario's true pairs that are labelled, by a rough estimate."""
    return _COMPLETENESS.get(family_of(origin), 1)
