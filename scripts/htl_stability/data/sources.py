"""Source models f′. The theory treats them as black boxes, so most are not linear."""

import numpy as np


def source_predictions(
    model: str, source_x: np.ndarray, source_y: np.ndarray, target_x: np.ndarray
) -> np.ndarray:
    """Fit `model` on the source rows alone, and predict the target rows."""
    # scikit-learn takes a second to import, and a table with a prediction column needs none of it.
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR
    from sklearn.tree import DecisionTreeRegressor

    regressor = {
        "ridge": RidgeCV(alphas=np.logspace(-3, 5, 17)),
        "svr": SVR(),
        "tree": DecisionTreeRegressor(random_state=0),
        "boosting": HistGradientBoostingRegressor(random_state=0),
    }[model]
    estimator = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), regressor), transformer=StandardScaler()
    )
    return np.asarray(estimator.fit(source_x, source_y).predict(target_x), dtype=float)
