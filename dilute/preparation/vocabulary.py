"""The words by which headings and values are recognised, in lower case."""

import re
import unicodedata


def fold(text: str) -> str:
    """In lower case, and without accents, which exports often lose."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ANSWERS = _words("yes no true false none unknown other na n/a null")
CODES = _words("code cd id zip zipcode postcode plz fips icd diag dx sku type category")
KEYS = _words("id ids uid uuid guid identifier key ref reference serial hash token")
NUMBERS = _words("number no nr num nbr")
KINDS = _words("type kind brand model status plan service")
NOTES = _words("comment comments note notes remark remarks description feedback text message")
CONTACTS = _words(
    """address street email mail phone telephone tel mobile fax zip zipcode postcode postal
    plz postleitzahl postnummer postinumero pocztowy cep
    ip url website plate licence license passport iban account login handle"""
)

# Headings that name people, that may name or describe them, and that may number them.
NAMED_PEOPLE = _words(
    """actor actress adviser advisor artist assignee author clinician coach consultant director
    doctor gp instructor interviewer manager nurse officer physician rep representative reviewer
    salesperson supervisor surgeon teacher therapist tutor writer"""
)
DESCRIBED_PEOPLE = _words("agent by contact driver kin owner player")
NUMBERED_PEOPLE = _words(
    """applicant candidate client customer donor employee participant passenger patient person
    pupil respondent student subject subscriber user voter"""
)
_OTHER_OWNERS = _words(
    """account acct case child citizen cust emp family father guardian holder household member
    mother national parent record resident spouse staff tax visitor worker"""
)
_SUBJECTS = "|".join(
    sorted(NUMBERED_PEOPLE | _words("child citizen cust emp member resident staff"))
)
_PEOPLE = "|".join(sorted(NAMED_PEOPLE | DESCRIBED_PEOPLE | NUMBERED_PEOPLE | _OTHER_OWNERS))

# These match a heading's words run together, so that `patient_id` and `patientid` are alike.
PERSONAL_NAME = re.compile(
    rf"(.*({_PEOPLE}|first|last|middle|full|given|maiden|nick|sur|fore|your)s?|f|l|vor|nach|)names?"
    rf"|nameof(the)?({_PEOPLE})|initials|nom|prénom|nombre|apellidos?|nome|cognome|naam"
)
PERSONAL_KEY = re.compile(
    rf"(.*({_PEOPLE})|)(id|uid|uuid|guid|identifier)|({_PEOPLE})(number|no|nr|num|code|key|ref)"
    r"|(ssn|socialsecurity|nhs|nationalinsurance|mrn|medicalrecord|passport|iban)(number|no)?"
    r"|.*(phone|mobile|card)(number|no)"
)

PERSON_NUMBER = re.compile(
    rf".*({_SUBJECTS})(id|uid|uuid|number|no|nr|num|code|key|ref|)"
    r"|(ssn|socialsecurity|nhs|nationalinsurance|mrn|medicalrecord|passport)(number|no)?"
)
BIRTH = re.compile(r"dob|born|.*(birth|geburt|geboor|naissance|nacimiento|nascit|nascim|urodz).*")

# Headings of what an acquaintance knows about a person, the best known first, without accents.
KNOWN_FACTS = tuple(
    map(
        _words,
        (
            "age agegroup ageband alter edad idade eta leeftijd wiek alder senior birth dob born",
            "sex gender geschlecht sexe sexo sesso genero genre geslacht plec kon",
            "zip postcode plz postleitzahl city town county district region area state province"
            " location ort wohnort bundesland ville commune ciudad provincia citta regione miasto",
            "job occupation profession role position beruf profesion ocupacion beroep zawod",
            "marital married partner familienstand civil civile matrimonial",
            "race ethnicity ethnic nationality country nationalitat nationalite pays pais",
            "department school ward abteilung departamento",
            "education degree bildung diplome educacion dependents children kids",
        ),
    )
)
ANY_FACT = frozenset[str]().union(*KNOWN_FACTS)
QUALIFIERS = _words(
    "band cat category citizen code date group level range rating status title type year"
)
SEXES = _words("m f w male female man woman men women mannlich weiblich homme femme hombre mujer")
SENSITIVE = _words(
    """income salary wage wages pay earnings debt default diagnosis disease illness ill health hiv
    disability pregnant icd religion orientation party union conviction offence offense crime drug
    drugs alcohol performance einkommen gehalt lohn diagnose krankheit revenu salaire diagnostic
    maladie ingresos salario diagnostico enfermedad reddito diagnosi inkomen dochod"""
)

TITLES = _words("mr mrs ms miss mx dr prof sir herr frau mme")

# Common given names that are not also months, places or everyday words.
GIVEN_NAMES = _words(
    """aaron abdul adam ahmed aisha alan albert alejandro alex alexander ali alice amanda amelia
    amir amy ana andrea andreas andrew angela ann anna anne anthony antonio arjun arthur ashley
    barbara ben benjamin betty bob brandon brenda brian bruce carl carlos carmen carol caroline
    catherine charles charlie chen chloe chris christine christopher claire claudia cynthia dan
    daniel dave david deborah dennis diana diego dmitri donald donna dorothy douglas edward elena
    elizabeth emily emma eric erin ethan eva eve fatima fernando francesco francisco fred gabriel
    gary george giovanni giulia greg hannah hans harry hassan heidi helen henry hiroshi ian
    ibrahim isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey
    jennifer jessica jim joan joe johann john jonathan jorge jose josé joseph joshua juan judy
    julia julie justin karen kate katherine kathleen kelly kenneth kevin kimberly klaus larry
    laura lauren liam linda lisa luca lucas lucy luis manuel marco margaret maria maría marie
    mario mark martha martin mary matthew megan mehmet mei melissa mia michael michelle miguel
    mike mohamed mohammed muhammad nancy natalia nathan nicholas nicole nina noah olga oliver
    olivia omar oscar pablo pamela patricia patrick paul pedro peter philip pierre priya rachel
    rahul raj raymond rebecca richard robert roger ronald ruth ryan sam samantha samuel sandra
    sara sarah scott sean sergei sharon simon sofia sophia sophie stefan stephanie stephen steve
    steven susan thomas tim timothy tom tyler victor walter wei william yuki yusuf zoe"""
)

# Values that have a natural order, lowest first. Months and weekdays go by three letters too.
LADDERS = tuple(
    tuple(ladder.split(","))
    for ladder in (
        "january,february,march,april,may,june,july,august,september,october,november,december",
        "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec",
        "monday,tuesday,wednesday,thursday,friday,saturday,sunday",
        "mon,tue,wed,thu,fri,sat,sun",
        "none,very low,vlow,low,med,medium,moderate,normal,high,vhigh,very high",
        "tiny,small,med,medium,big,large,huge",
        "none,mild,moderate,severe",
        "never,rarely,seldom,sometimes,often,usually,always",
        "very poor,poor,fair,average,good,very good,excellent",
        "strongly disagree,disagree,neutral,agree,strongly agree",
    )
)
