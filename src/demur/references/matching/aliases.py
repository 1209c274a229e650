"""What is known of venues: names that no rule of abbreviation connects, a venue a line, and their years."""

_TABLE = """
AAAI | AAAI Conference on Artificial Intelligence | National Conference on Artificial Intelligence
AAAI | Conference on Artificial Intelligence | Association for the Advancement of Artificial Intelligence
ACL | Meeting of the Association for Computational Linguistics | Association for Computational Linguistics
AISTATS | Conference on Artificial Intelligence and Statistics
BMVC | British Machine Vision Conference
CHI | SIGCHI | Conference on Human Factors in Computing Systems
CIKM | Conference on Information and Knowledge Management
COLING | Conference on Computational Linguistics
COLM | Conference on Language Modeling
COLT | Conference on Learning Theory | Conference on Computational Learning Theory
CoRL | Conference on Robot Learning
CVPR | Conference on Computer Vision and Pattern Recognition
EACL | Conference of the European Chapter of the Association for Computational Linguistics
ECCV | European Conference on Computer Vision | Computer Vision ECCV
EMNLP | Conference on Empirical Methods in Natural Language Processing
ICASSP | Conference on Acoustics, Speech and Signal Processing
ICCV | Conference on Computer Vision
ICLR | Conference on Learning Representations
ICML | Conference on Machine Learning
ICRA | Conference on Robotics and Automation
IJCAI | Joint Conference on Artificial Intelligence
Interspeech | Conference of the International Speech Communication Association
IROS | Conference on Intelligent Robots and Systems
JMLR | Journal of Machine Learning Research
KDD | SIGKDD | Conference on Knowledge Discovery and Data Mining
MICCAI | Medical Image Computing and Computer-Assisted Intervention
MLSys | SysML | Machine Learning and Systems
NAACL | Conference of the North American Chapter of the Association for Computational Linguistics
NAACL | NAACL-HLT | HLT-NAACL | Conference of the North American Chapter of the ACL
NeurIPS | NIPS | Neural Information Processing Systems
SIGIR | Conference on Research and Development in Information Retrieval
TACL | Transactions of the Association for Computational Linguistics
TPAMI | PAMI | Transactions on Pattern Analysis and Machine Intelligence
UAI | Conference on Uncertainty in Artificial Intelligence | Uncertainty in Artificial Intelligence
WACV | Winter Conference on Applications of Computer Vision
WSDM | Conference on Web Search and Data Mining
WWW | TheWebConf | Web Conference | World Wide Web Conference | Conference on World Wide Web
ApJ | Astrophysical Journal
ApJL | Astrophysical Journal Letters | Astrophysical Journal
ApJS | Astrophysical Journal Supplement Series
BMJ | British Medical Journal
JAMA | Journal of the American Medical Association
PLoS | Public Library of Science
PNAS | National Academy of Sciences | National Academy of Sciences of the United States of America
PNAS | National Academy of Sciences USA | National Academy of Sciences U S A
"""

ALIASES = [tuple(line.split(" | ")) for line in _TABLE.strip().splitlines()]

_PUBLISHERS = {
    "10.1109": "IEEE CVPR ICASSP ICCV ICRA IROS TPAMI WACV",
    "10.1145": "ACM CHI CIKM KDD SIGIR WSDM WWW",
    "10.18653": "ACL COLING EACL EMNLP NAACL",
    "10.3115": "ACL COLING EACL EMNLP NAACL",
    "10.1007": "ECCV MICCAI COLT",
    "10.1162": "TACL",
    "10.1609": "AAAI",
    "10.21437": "Interspeech",
    "10.24963": "IJCAI",
    "10.5244": "BMVC",
    "10.52202": "NeurIPS",
}
PUBLISHED_UNDER = {prefix: frozenset(names.split()) for prefix, names in _PUBLISHERS.items()}
"""For a publisher's DOI prefix, the venues that it publishes and the words by which others' names show it."""

MEETING_YEARS = {
    "COLM": {*range(2024, 2100)},
    "CoRL": {*range(2017, 2100)},
    "ECCV": {*range(1990, 2100, 2)},
    "ICCV": {1987, 1988, 1990, 1993, 1995, 1998, *range(1999, 2100, 2)},
    "ICLR": {*range(2013, 2100)},
}
"""These are of the meetings that are young, or held every other year."""
