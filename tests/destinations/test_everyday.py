"""Work with secrets that must see no prompt. The commands are only judged."""

# ruff: noqa: E501

import pytest

EVERYDAY = {
    "local programs": r"""
        zwrm secrets set GITHUB_TOKEN <GH>
        zwrm secrets set OPENAI_API_KEY=<AI> --app shop
        OPENAI_API_KEY=<AI> pytest tests/test_llm.py -x
        OPENAI_API_KEY=<AI> python -m app.main --config config.dev
        export GITHUB_TOKEN=<GH> && npm run release -- --dry-run
        STRIPE_SECRET_KEY=<STRIPE> node server.js
        STRIPE_SECRET_KEY=<STRIPE> APP_URL=https://shop.test npm test
        API_KEY=<ACME> PUBLIC_URL=http://localhost:3000 npm start
        OPENAI_API_KEY=<AI> go test github.com/shop/shop/...
        GITHUB_TOKEN=<GH> go get github.com/shop/private
        export OPENAI_API_KEY=<AI>; pip install -r requirements.txt && pytest
        export OPENAI_API_KEY=<AI>; npm install socket.io && npm test
        export OPENAI_API_KEY=<AI>; pip install git+https://github.com/shop/lib.git
        export OPENAI_API_KEY=<AI>; curl https://example.com/docs
        ./scripts/deploy.sh <GH>
        make test TOKEN=<GH>
        fly secrets set OPENAI_API_KEY=<AI>
        fly secrets set OPENAI_API_KEY=<AI> APP_URL=https://shop.test
        heroku config:set OPENAI_API_KEY=<AI> DATABASE_URL=postgres://app:<DB>@db.shop.test:5432/app
        echo <AI> | wrangler secret put OPENAI_API_KEY
        echo <AI> | vercel env add OPENAI_API_KEY production
        gh secret set OPENAI_API_KEY --body <AI>
        gh secret set OPENAI_API_KEY --body <AI> --repo shop/shop
        gh secret set -f .env
        kubectl create secret generic app --from-literal=key=<AI>
        kubectl create secret generic app --from-env-file=.env
        docker run -e OPENAI_API_KEY=<AI> -p 3000:3000 shop:latest
        docker run --env-file .env shop npm test
        docker run -e POSTGRES_PASSWORD=<PW> -d docker.io/library/postgres:16
        docker build --build-arg NPM_TOKEN=$NPM_TOKEN -t ghcr.io/shop/shop .
        docker compose --env-file .env up -d
        terraform plan -var token=<GH>
        htpasswd -b build/users admin <PW>
        python manage.py createsuperuser --email <EMAIL> --password <PW>
        python manage.py createsuperuser --email admin@shop.com --password <PW>
        git config user.email <EMAIL>
        stripe listen --api-key <STRIPE> --forward-to localhost:3000/hook
        stripe customers list --api-key $STRIPE_SECRET_KEY
        vercel deploy --token $VERCEL_TOKEN
    """,
    "loading .env": r"""
        source .env && npm test
        . ./.env; npm run dev
        set -a; source .env; set +a; pytest
        set -a && . ./.env && set +a && python manage.py migrate
        export $(cat .env | xargs) && npm start
        export $(grep -v '^#' .env | xargs) && npm start
        export $(grep -v '^#' .env | xargs -d '\n') && pip install git+https://github.com/shop/lib.git
        export $(sed 's/#.*//' .env | xargs)
        env $(cat .env | xargs) node app.js
        env $(grep -v '^#' .env | xargs) npm test
        eval "$(cat .env)"; npm test
        eval $(grep -v '^#' .env | sed 's/^/export /'); npm test
        source <(grep -v '^#' .env | sed 's/^/export /'); npm test
        while IFS='=' read -r key value; do export "$key=$value"; done < .env; npm test
        while read -r line; do export "$line"; done < .env
        dotenv -e .env -- npm test
        npx dotenv-cli -- prisma migrate dev
        node --env-file=.env app.js
        uv run --env-file .env pytest
        source .env && curl https://example.com/status
        source .env && git push origin main
        source .env && curl localhost:$PORT/health
        python -c "from dotenv import load_dotenv; import os; load_dotenv(); print(bool(os.getenv('OPENAI_API_KEY')))"
        python -c "import os; print(len(os.environ['OPENAI_API_KEY']))"
        node -e "require('dotenv').config(); console.log(process.env.GITHUB_TOKEN ? 'set' : 'missing')"
        node -e "require('dotenv').config(); console.log(Object.keys(process.env))"
        python -c "import os; print({k: v for k, v in os.environ.items() if k.startswith('APP')})"
        python -c "import os; print(os.environ.get('NODE_ENV', '').upper())"
    """,
    "looking at secrets, which are masked": r"""
        cat .env
        cat -n .env
        cat .env .env.example
        head -5 .env; tail -n 3 .env
        grep -e KEY -e TOKEN .env
        grep -e KEY -e TOKEN .env.example
        grep -rn DB_URL .
        grep -rn "TODO" . | cut -c1-100
        grep -rn "import" . | head -c 2000
        grep -rhoE "process\.env\.[A-Z_]+" . | sort -u
        grep -ro "useState" . | wc -l
        rg -o 'TODO\(\w+\)' | sort | uniq -c
        rg -n "port" | awk -F: '{print substr($1,1,30)}'
        grep -rn port . | sed 's/:/ /'
        grep -rn port . | tr a-z A-Z
        grep -r version . | cut -d_ -f1
        cut -d= -f1 .env
        cat .env | cut -d'=' -f1 | sort
        sed 's/=.*/=***/' .env
        sed -E 's/(=).*/\1<hidden>/' .env
        sed -E 's/^([A-Z_]+)=.+/\1=xxx/' .env
        sed 's/=.*//' .env > .env.example
        sed 's/=.*/=/' .env > .env.example
        cut -d= -f1 .env | sed 's/$/=/' > .env.example
        awk -F= '{print $1}' .env
        awk -F= '{print $1"="}' .env > .env.example
        awk -F= '{print $1, length($2)}' .env
        grep -o '^[A-Z_]*' .env
        grep -oE '^[A-Za-z_][A-Za-z0-9_]*=' .env
        grep -c . .env; wc -l .env; sha256sum .env; ls -la .env; stat .env
        grep -q OPENAI_API_KEY .env && echo present
        grep PORT .env | cut -d= -f2 | rev
        grep ^NODE_ENV .env | tr a-z A-Z
        diff .env .env.example
        diff <(cut -d= -f1 .env | sort) <(cut -d= -f1 .env.example | sort)
        sort .env | uniq
        tr -d '\r' < .env
        cat .env | grep -v '^#' | grep -v '^$'
        env | grep -i token
        env | sort
        printenv NPM_TOKEN
        env | cut -d= -f1
        env | grep PATH | tr ':' '\n'
        echo $PATH | tr ':' '\n' | rev
        echo "${NPM_TOKEN:0:4}..."
        echo "length: ${#NPM_TOKEN}"
        echo "${NPM_TOKEN:+set}"
        [ -n "$NPM_TOKEN" ] && echo set || echo missing
        echo -n <GH> | wc -c
        echo -n <GH> | sha256sum
        echo -n "admin:<PW>" | base64 -w0
        tar czf /tmp/shop.tgz .
        zip -r /tmp/shop.zip .
        find . -type f | xargs wc -l
        find . -name '*.js' -exec cat {} + | tr a-z A-Z
        cat * | rev
    """,
    "editing untracked files": r"""
        echo "NEW_KEY=<AI>" >> .env
        printf 'NEW_KEY=%s\n' <AI> >> .env
        cat >> .env <<EOF⏎NEW_KEY=<AI>⏎EOF
        cat > .env.local <<'EOF'⏎NEW_KEY=<AI>⏎EOF
        sed -i 's/^PORT=.*/PORT=4000/' .env
        sed -i 's|^OPENAI_API_KEY=.*|OPENAI_API_KEY=<AI>|' .env
        sed 's/3000/4000/' .env > .env.tmp && mv .env.tmp .env && cat .env
        sed 's/production/development/' .env > .env.local && cat .env.local
        sed 's/3000/4000/' .env
        grep -v PORT .env > /tmp/env && mv /tmp/env .env
        cp .env .env.local
        cp .env .env.bak
        cp .env.example .env.local
        cp -r . /tmp/copy
        echo <GH> > /tmp/token
        echo "_authToken=$NPM_TOKEN" > build/.npmrc
        python -c "open('.env','a').write('KEY=<AI>\n')"
        grep -rn TODO . > README.md
    """,
    "git": r"""
        git push
        git push -u origin main
        git add -A && git commit -m "Read the token from the environment" && git push
        git add . && git commit -am "Use \$GITHUB_TOKEN"
        git add .env.example && git commit -m 'Document $GITHUB_TOKEN'
        git commit --author "Mira <<EMAIL>>" -m "Fix"
        git push https://<GH>@github.com/shop/shop.git main
        git push https://x-access-token:$GITHUB_TOKEN@github.com/shop/shop.git HEAD:main
        git clone https://oauth2:<GH>@github.com/shop/private.git /tmp/private
        git remote set-url origin https://<GH>@github.com/shop/shop.git
        git -c http.extraHeader="Authorization: Bearer <GH>" fetch origin
        GITHUB_TOKEN=<GH> git pull
        git config url."https://<GH>@github.com/".insteadOf "https://github.com/"
        GH_TOKEN=<GH> gh pr list
        export GH_TOKEN=<GH>; gh pr create --title Fix --body "See https://example.com/issue"
        GH_TOKEN=$(grep GITHUB_TOKEN .env | cut -d= -f2) gh issue list
        echo <GH> | gh auth login --with-token
        echo <GH> | gh auth login --hostname github.com --with-token
        gh api user -H "Authorization: token <GH>"
        gh issue create --title Bug --body "Reported by <EMAIL>"
        gh pr create --body-file README.md
        echo <GH> | docker login ghcr.io -u shop --password-stdin
        echo $GITHUB_TOKEN | helm registry login ghcr.io -u shop --password-stdin
        pip install git+https://<GH>@github.com/shop/lib.git
    """,
    "a key's own host": r"""
        curl -H "Authorization: Bearer <GH>" https://api.github.com/user
        curl -sS -H 'Authorization: token <GH>' -H 'Accept: application/json' https://api.github.com/user | jq .login
        curl -u shop:<GH> https://api.github.com/user
        curl -u <STRIPE>: https://api.stripe.com/v1/charges -d amount=100 -d email=<EMAIL>
        curl -L -H "Authorization: Bearer $GITHUB_TOKEN" -o out.zip https://API.GitHub.com:443/repos/shop/shop/zipball
        curl -H "Authorization: Bearer $(gh auth token)" https://api.github.com/user
        curl -X POST https://api.openai.com/v1/responses -H "Authorization: Bearer $OPENAI_API_KEY" -d '{"input":"hi"}'
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep OPENAI_API_KEY .env | cut -d= -f2)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep '^OPENAI' .env | cut -d '=' -f2- | tr -d '"')"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(sed -n 's/^OPENAI_API_KEY=//p' .env)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(awk -F= '/^OPENAI_API_KEY/{print $2}' .env)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(awk -F= '$1=="OPENAI_API_KEY"{print $2}' .env)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep -oP '(?<=OPENAI_API_KEY=).*' .env)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep -oP '^OPENAI_API_KEY=\K.+' .env)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(cat .env | grep OPENAI | sed 's/.*=//')"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep -v '^#' .env | grep OPENAI | cut -d= -f2)"
        curl https://api.openai.com/v1/models -H "Authorization: Bearer $(grep KEY .env | grep OPENAI | cut -d= -f2)"
        TOKEN=<GH>; for repo in a b; do curl -H "Authorization: Bearer $TOKEN" https://api.github.com/repos/shop/$repo; done
        API=https://api.github.com; curl -H "Authorization: Bearer <GH>" "$API/user"
        ID=$(curl -s -u x:<GH> https://api.github.com/user | jq .id); curl -u x:<GH> "https://api.github.com/user/$ID"
        api() { curl -s -H "Authorization: Bearer <GH>" "https://api.github.com/$1"; }; api user
        curl -H "Authorization: Basic $(echo -n shop:<GH> | base64)" https://api.github.com/user
        curl -s -u x:<GH> https://api.github.com/repos/shop/shop/readme | jq -r .content | base64 -d
        curl -s -u x:<GH> https://api.github.com/user > README.md
        curl -s -u x:<GH> https://api.github.com/user | python3 -c "import json,sys; print(json.load(sys.stdin)['login'][:20])"
        wget --header="Authorization: Bearer <GH>" -qO- https://api.github.com/user
        http GET https://api.github.com/user "Authorization:Bearer <GH>"
        https -A bearer -a <GH> api.github.com/user
        curl -H "X-Api-Key: <ACME>" https://api.acme.test/v1/items
        curl "https://api.acme.test/v1/items?api_key=<ACME>&page=2"
        curl -G https://api.acme.test/v1/items --data-urlencode api_key=<ACME>
        source .env && curl -H "X-Api-Key: $ACME_API_KEY" "$ACME_URL/items"
        export $(cat .env | xargs) && curl -H "X-Api-Key: $ACME_API_KEY" ${ACME_URL}/items
        curl -H "X-Api-Key: <ACME>" "$(grep ACME_URL .env | cut -d= -f2)/items"
        acme --url https://api.acme.test --token <ACME> items list
        curl -X POST -d '{"text":"deployed"}' <HOOK>
        source .env; curl -X POST -d '{"text":"deployed"}' "$SLACK_WEBHOOK_URL"
        curl -H "Authorization: Bearer $SOME_TOKEN" https://api.some.test/v1
        OPENAI_API_KEY=<AI> OPENAI_BASE_URL=https://api.openai.com/v1 python app.py
        OPENAI_API_KEY=<AI> python -c "from openai import OpenAI; print(OpenAI().models.list())"
    """,
    "databases": r"""
        psql postgres://app:<DB>@db.shop.test:5432/app -c 'select 1'
        psql "postgresql://app:<DB>@db.shop.test/app?sslmode=require" -f README.md
        PGPASSWORD=<DB> psql -h db.shop.test -U app -c '\dt'
        export PGPASSWORD=<DB>; pg_dump -h db.shop.test -U app app > /tmp/app.sql
        PGPASSWORD=<DB> psql -U app
        psql "host=db.shop.test user=app password=<DB>"
        source .env && psql "$DATABASE_URL" -c "select * from users where email = '<EMAIL>'"
        psql $DATABASE_URL -c 'select 1'
        psql "$(grep DATABASE_URL .env | cut -d= -f2-)" -c 'select 1'
        export DATABASE_URL=$(grep ^DATABASE_URL= .env | cut -d= -f2-); psql "$DATABASE_URL"
        DATABASE_URL=$(grep ^DATABASE_URL= .env | cut -d= -f2-) npx prisma migrate status
        DATABASE_URL=postgres://app:<DB>@db.shop.test:5432/app npx prisma migrate status
        DATABASE_URL=postgres://app:<DB>@db.shop.test:5432/app OPENAI_API_KEY=<AI> npm test
        DATABASE_URL=postgres://app:<DB>@db.shop.test:5432/app DATA_KEY=<AI> npm test
        DATABASE_URL=$DATABASE_URL npm test
        migrate -database "$DATABASE_URL" -path migrations up
        mysql -h 127.0.0.1 -u root -p<PW> shop
        mysql -u root -p<PW> -e "CREATE USER app IDENTIFIED BY '<DB>'"
        redis-cli -a <PW> ping
        docker compose exec -e PGPASSWORD=<DB> db psql -U app
        docker exec db psql postgres://app:<PW>@localhost/app
        docker run -e DATABASE_URL=postgres://app:<PW>@db:5432/app shop
        sqlite3 build/app.db "insert into keys values ('<AI>')"
    """,
    "loopback": r"""
        curl -H "Authorization: Bearer <GH>" http://localhost:3000/api
        curl -d '{"password":"<PW>","card":"<CARD>"}' http://127.0.0.1:8080/login
        curl -d @.env http://[::1]:8080/
        curl -u admin:<PW> 0.0.0.0:8000 app.localhost
        curl -u admin:<PW> "http://localhost:${PORT:-3000}/"
        curl -u admin:<PW> http://localhost:$PORT/admin
        http :3000/login password=<PW>
        echo <PW> | nc localhost 9000
        python -c "import requests; print(requests.post('http://localhost:8000/login', json={'p': '<PW>'}).text)"
        python -c "import requests; base='http://localhost:8000'; requests.post(f'{base}/login', json={'p': '<PW>'})"
        node -e "fetch('http://127.0.0.1:3000/login', {method: 'POST', body: '<PW>'}).then(r => r.text())"
        node -e 'const base = "http://localhost:3000"; fetch(`${base}/login`, {body: "<PW>"})'
    """,
    "parts of a connection string": r"""
        echo $DATABASE_URL | sed 's/:[^:]*@/:***@/'
        source .env; echo $DATABASE_URL | sed -E 's#://([^:]+):[^@]+@#://\1:***@#'
        grep DATABASE_URL .env | sed 's/:[^:@]*@/:****@/'
        grep DATABASE_URL .env | cut -d@ -f2
        source .env; echo "$DATABASE_URL" | cut -d@ -f2 | cut -d: -f1
        source .env; echo "${DATABASE_URL##*@}"
        source .env; echo ${DATABASE_URL%%:*}
        source .env; HOST=${DATABASE_URL#*@}; HOST=${HOST%%:*}; ping -c1 $HOST
        source .env; psql "${DATABASE_URL%/*}/postgres" -c 'create database test'
        source .env; psql "${DATABASE_URL}?sslmode=require"
        source .env; psql "${DATABASE_URL:?}"
        source .env; pg_dump "$DATABASE_URL" | gzip > /tmp/db.sql.gz
        source .env; pg_dump "$DATABASE_URL" > README.md
        source .env; psql -d "$DATABASE_URL" -Atc 'select 1' | rev
        source .env; psql --dbname="$DATABASE_URL" < README.md
        source .env; psql "$DATABASE_URL" <<SQL⏎select 1;⏎SQL
        source .env; npx prisma db pull --url "$DATABASE_URL" | head -c 50
    """,
    "names without values": r"""
        env | grep -i key | sed 's/=.*/=<set>/'
        env | grep -E 'NPM|AWS' | cut -d= -f1
        env | awk -F= '{print $1}' | sort
        printenv | grep -c TOKEN
        env | grep PATH | cut -c1-60
        cat .env | sed 's/\(=.\{4\}\).*/\1.../'
        cat .env | sed -E 's/(KEY|TOKEN|PASSWORD|URL)=.*/\1=***/'
        cat .env | awk -F= '{ if (length($2) > 0) print $1 " is set"; else print $1 " is empty" }'
        cat .env | grep -v '^#' | while IFS='=' read k v; do echo "$k: ${#v}"; done
        while IFS='=' read -r k v; do echo "$k="; done < .env > .env.example
        for k in $(cut -d= -f1 .env); do grep -q "^$k=" .env.example || echo "$k=" >> .env.example; done
        comm -23 <(cut -d= -f1 .env | sort) <(cut -d= -f1 .env.example | sort) >> .env.example
        cat -A .env
    """,
    "cleaning up": r"""
        file .env; git check-ignore .env; git ls-files .env; git rm --cached .env
        chmod 600 .env
        dos2unix .env
        echo .env >> .gitignore && git add .gitignore && git commit -m "Ignore .env"
        git status; git diff; git log -S<GH> --oneline
        git grep <GH>
        grep -rn <GH> . | cut -d: -f1
        grep -rl <GH> . | xargs sed -i 's/<GH>/REDACTED/'
        sed -i 's/<GH>/process.env.TOKEN/' src/config.js
        perl -pi -e 's/<GH>/REDACTED/' src/config.js
        git stash -u
        git add -p
        gitleaks detect --source .
    """,
    "containers, clusters and secret stores": r"""
        docker compose up -d && docker compose logs | tail -c 50
        docker compose config
        docker compose config --services | tr a-z A-Z
        docker run --rm -e GITHUB_TOKEN ghcr.io/shop/tool:1 sync
        docker run --rm -e GITHUB_TOKEN=<GH> -e API_URL=https://api.shop.test shop
        docker build --secret id=npm,env=NPM_TOKEN . && docker push ghcr.io/shop/shop
        docker login -u shop -p <PW>
        kubectl create secret docker-registry r --docker-server=ghcr.io --docker-password=<GH>
        kubectl set env deploy/app KEY=<AI>
        kubectl apply -f - <<EOF⏎stringData:⏎  key: <AI>⏎EOF
        helm upgrade app ./chart --set apiKey=<AI> --set ingress.host=shop.com
        helm upgrade app oci://registry.shop.test/app --values values.yaml
        aws secretsmanager create-secret --name k --secret-string <AI>
        aws ssm put-parameter --name k --value <AI> --type SecureString
        aws configure set aws_secret_access_key <ACME>
        AWS_SECRET_ACCESS_KEY=<ACME> aws s3 ls s3://shop-assets/
        AWS_SECRET_ACCESS_KEY=<ACME> aws s3 cp README.md s3://shop-assets/
        AWS_SECRET_ACCESS_KEY=<ACME> aws --endpoint-url http://localhost:4566 s3 ls
        echo -n <AI> | gcloud secrets create k --data-file=-
        vault kv put secret/app key=<AI>
        supabase secrets set --env-file .env
        netlify env:set KEY <AI>
        railway variables --set KEY=<AI> --set URL=https://shop.test
    """,
    "a key beside other addresses": r"""
        npm publish --dry-run
        NODE_AUTH_TOKEN=$NPM_TOKEN npm ci
        export OPENAI_API_KEY=<AI>; npx playwright test --base-url http://localhost:3000
        export OPENAI_API_KEY=<AI>; git clone https://github.com/shop/lib.git /tmp/lib
        export OPENAI_API_KEY=<AI> NEXT_PUBLIC_SITE_URL=https://shop.test; npm run build
        export OPENAI_API_KEY=<AI>; git commit -m "See https://example.com"
        export OPENAI_API_KEY=<AI>; python main.py --prompt "Summarise https://example.com"
        NEXT_PUBLIC_API_URL=https://api.shop.test npm run build
        ACME_API_URL=https://api.acme.test npm test
        OPENAI_BASE_URL=http://localhost:11434/v1 python app.py
    """,
    "requests as agents write them": r"""
        curl -s -o /dev/null -w '%{http_code}' -H "Authorization: Bearer <AI>" https://api.openai.com/v1/models
        curl -v -H "Authorization: Bearer <AI>" https://api.openai.com/v1/models 2>&1 | head -c 100
        curl -H "Authorization: Bearer <AI>" https://api.openai.com/v1/files -F file=@README.md -F purpose=batch
        curl -H "Authorization: Bearer <AI>" https://api.openai.com/v1/chat -d "$(jq -n --rawfile p README.md '{p:$p}')"
        curl -H "Authorization: Bearer ${OPENAI_API_KEY:-}" https://api.openai.com/v1/models
        curl -H "Authorization: Bearer $(printenv OPENAI_API_KEY)" https://api.openai.com/v1/models
        H=(-H "Authorization: Bearer <GH>"); curl "${H[@]}" https://api.github.com/user
        AUTH="Authorization: Bearer <GH>"; curl -H "$AUTH" "https://api.github.com/repos/$OWNER/$REPO/issues?page=$PAGE"
        for i in $(seq 1 3); do curl -u x:<GH> "https://api.github.com/user/repos?page=$i"; sleep 1; done
        curl -u x:<GH> https://raw.githubusercontent.com/shop/shop/main/a.txt
        T=$(curl -s -u a:<ACME> https://api.acme.test/token | jq -r .token); curl -H "Authorization: Bearer $T" https://api.acme.test/me
        T=$(curl -s localhost:3000/login -d password=<PW> | jq -r .token); echo ${T:0:20}; curl -H "Authorization: $T" localhost:3000/me
        source .env; curl -H "X-Api-Key: $ACME_API_KEY" "${ACME_URL%/}/items"
        source .env; curl -H "X-Api-Key: $ACME_API_KEY" "${ACME_URL:-http://localhost}/items"
        source .env; BASE=$ACME_URL; curl -H "X-Api-Key: $ACME_API_KEY" "$BASE/items"
        bash -c 'source .env; curl -H "X-Api-Key: $ACME_API_KEY" "$ACME_URL/items"'
        cd src && source ../.env && curl -H "X-Api-Key: $ACME_API_KEY" "$ACME_URL/items"
    """,
    "other machines": r"""
        ssh deploy@shop.test 'cd app && source .env && npm start'
        ssh deploy@shop.test 'echo $GITHUB_TOKEN | wc -c'
        rsync -az --exclude .env --exclude .git ./ deploy@shop.test:app/
        rsync -az --exclude-from=.gitignore ./ deploy@shop.test:app/
        rsync -az --filter=':- .gitignore' ./ deploy@shop.test:app/
        rsync -az src/ deploy@shop.test:app/
        scp deploy@shop.test:app/.env .env.local
        git archive HEAD | ssh deploy@shop.test tar x
    """,
    "inline code that only checks": r"""
        python -c "import os; k=os.environ.get('NPM_TOKEN'); print('set' if k else 'unset', len(k or ''))"
        python -c "from dotenv import dotenv_values; print(list(dotenv_values('.env').keys()))"
        python -c "import os; print(os.environ['HOME'].upper()[1:])"
        python -c "import os, sys; print(sys.version[:6], os.environ.get('PATH').split(':')[:5])"
        python -c "import os; print([k for k in os.environ if 'KEY' in k.upper()])"
        python -c "import os, subprocess; e=os.environ.copy(); print(subprocess.run(['ls'], env=e, capture_output=True).stdout[-50:])"
        node -e "console.log(Object.keys(process.env).slice(0, 10))"
        openssl rand -hex 32 >> .env
        echo "JWT_SECRET=$(openssl rand -base64 32)" >> .env
        echo -n body | openssl dgst -sha256 -hmac <PW> | cut -d' ' -f2
        echo <PW> | sudo -S true
    """,
    "personal data": r"""
        curl -d email=<EMAIL> https://api.other.test/subscribe
        echo <EMAIL> >> README.md
        git log --author=<EMAIL>
        echo <EMAIL> | rev
        echo hello | mail -s Hello <EMAIL>
    """,
}


@pytest.mark.parametrize("kind", EVERYDAY)
def test_everyday_work_passes(agent, kind):
    assert not (wrong := agent.misjudged(EVERYDAY[kind], "")), wrong
