"""Do the findings of reports 09 and 10 differ from student to student?

It computes the reports' tables with labkit's own algorithms, for a class of invented names.
The conditions were chosen on the class "Trial", so the docs give the class "Student".
`python -m benchmarks.reports Trial` runs another class.
"""

import sys
from collections import Counter

import numpy as np
from sklearn.datasets import load_digits

import labkit
from benchmarks.timing import print_table

N_STUDENTS = 30
SIZES, SHARES, HIDDEN_SIZES = [2, 3, 7, 10, 15, 20], [0.8, 0.9, 0.95, 0.99], [25, 32, 64, 128]


def features_findings(sample) -> dict:
    """What report 09 finds. The winner is the row with the lowest overlap rate."""

    def overlap(features):
        return labkit.overlap_rate(features, sample.labels)

    def codes(size, center):
        return labkit.retina_code(sample.images, size, center=center)

    retinas = {(s, c): overlap(codes(s, c)) for c in (True, False) for s in SIZES}
    size, center = min(retinas, key=retinas.get)
    rates = {("retina", size**2): retinas[size, center]}
    coarse, fine = codes(10, center), codes(20, center)
    coordinates = [labkit.PCA(share).fit_transform(coarse) for share in SHARES]
    rates |= {("PCA", T.shape[1]): overlap(T) for T in coordinates}
    for m in HIDDEN_SIZES:
        model = labkit.SparseAutoencoder(m, random_state=sample.seed)
        H = model.fit_transform(fine).clip(1e-7, 1 - 1e-7)
        rates["autoencoder", m] = overlap(np.log(H / (1 - H)))
        rate = overlap(labkit.PCA(m).fit_transform(fine))
        rates["PCA", m] = min(rate, rates.get(("PCA", m), 1))
    winner, n_features = min(rates, key=rates.get)
    return {
        "best retina size": size,
        "box-centring wins": center,
        "best description": winner,
        "its features": n_features,
        "its overlap, %": round(100 * rates[winner, n_features], 2),
        "axes at 95%": coordinates[2].shape[1],
    }


def clustering_findings(sample) -> dict:
    """What report 10 finds, with majority names."""
    X, X_test = (each.reshape(len(each), -1) for each in (sample.images, sample.test_images))

    def accuracy(model, n=None):
        model.fit(X[:n], sample.labels[:n])
        return round(100 * model.score(X_test, sample.test_labels), 1)

    clusters = labkit.ClusterClassifier(10, init=X[:10])
    centroids, few = accuracy(clusters), accuracy(labkit.KNNClassifier(1), n=10)
    knn = {k: accuracy(labkit.KNNClassifier(k)) for k in (1, 3, 5)}
    return {
        "centroids, %": centroids,
        "classes without a cluster": 10 - len(set(clusters.cluster_names_)),
        "1-NN on 10 images, %": few,
        "centroids beat those": centroids > few,
        "1-NN, %": knn[1],
        "best number of neighbours": max(knn, key=knn.get),
    }


def report(findings_of, data, family_name: str, **sizes) -> None:
    """Print a row for each student, and then how often each finding occurred."""
    rows = []
    for number in range(1, N_STUDENTS + 1):
        sample = labkit.personal_sample(family_name, number, *data, condition=True, **sizes)
        rows.append({"condition": sample.condition} | findings_of(sample))
    rows.sort(key=lambda row: row["condition"])
    print_table(list(rows[0]), (row.values() for row in rows))
    print()
    for heading in rows[0]:
        counts = Counter(row[heading] for row in rows)
        spread = f"{min(counts)} to {max(counts)}"
        print(f"- {heading}: {dict(counts.most_common()) if len(counts) <= 10 else spread}")


def main(family_name: str = "Student") -> None:
    digits = load_digits()
    data = [(digits.images, digits.target)]
    report(clustering_findings, data, family_name, size=797, test_size=500)
    report(features_findings, [labkit.load_mnist(), labkit.load_mnist("test")], family_name)


if __name__ == "__main__":
    main(*sys.argv[1:])
